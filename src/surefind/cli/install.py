"""`surefind install` and `surefind uninstall`."""

import shlex
import sys
from argparse import Namespace
from functools import partial
from typing import Any

from ..config.editing import Change, apply
from ..errors import PathError, SurefindError, UsageError
from ..hosts.catalog import HOSTS, NAMES
from ..hosts.dsh import dsh_home, profiles
from ..hosts.host import Host
from . import fail


def _run(verb: str, **given: Any) -> int:
    args = Namespace(verb=verb, **given)
    if args.host == "dsh" and args.rg:
        raise UsageError("dsh needs no --rg, since the plugin answers its grep and glob")
    if args.host in HOSTS and (args.profile or args.dsh_home is not None):
        raise UsageError("--profile and --dsh-home are only for dsh")
    names = [args.host] if args.host else [name for name in NAMES if _applies(name, args)]
    if not names and verb == "install":
        raise PathError(f"found no agent host; start yours once, or name it: {', '.join(NAMES)}")
    if not names:
        print("surefind is installed in no host")
    to_do: list[str] = []
    status = 0
    for name in names:
        try:
            to_do += _change(name, args)
        except BrokenPipeError:
            raise
        except (SurefindError, OSError) as error:
            sys.stdout.flush()
            status = fail(f"cannot {verb} in {name}: {error}")
    if to_do:
        print("\nLeft for you to do:", *(f"  {line}" for line in to_do), sep="\n")
    return status


install, uninstall = partial(_run, "install"), partial(_run, "uninstall")


def _installations(name: str, args: Namespace, with_rg: bool = False) -> list[Host]:
    if name == "dsh":
        return [*profiles(dsh_home(args.dsh_home), args.profile)]
    return [HOSTS[name](with_rg)]


def _applies(name: str, args: Namespace) -> bool:
    """Whether a command that names no host is for this one."""
    try:
        hosts = _installations(name, args)
    except PathError:  # dsh has no profile
        return bool(args.profile or args.dsh_home)
    return any(it.is_present() if args.verb == "install" else it.is_mentioned() for it in hosts)


def _rg_choice(host: Host, args: Namespace) -> tuple[bool, list[str]]:
    """Whether the host is to have `surefind-rg`, and what to say about that."""
    if not host.rg or not (args.rg or host.rg.is_mentioned()):
        return False, []
    no_gain = host.rg.why_no_gain()
    # Where it gains nothing, only a user who names the host gets it.
    with_rg = bool(host.rg.note and (not no_gain or args.host or host.rg.is_mentioned()))
    return with_rg, [*filter(None, [no_gain, host.rg.note if with_rg else ""])]


def _change(name: str, args: Namespace) -> list[str]:
    """All of a host's installations, or none. Returns what is left for the user to do."""
    installing = args.verb == "install"
    with_rg, notes = _rg_choice(_installations(name, args)[0], args) if installing else (True, [])
    hosts = _installations(name, args, with_rg)
    plans: list[list[Change]] = []

    def plan() -> list[Change]:
        plans[:] = [host.install() if installing else host.uninstall() for host in hosts]
        return [change for changes in plans for change in changes]

    apply(plan, args.dry_run, hosts[0].lock)
    to_do = []
    for host, changes in zip(hosts, plans, strict=True):
        would = "would " if args.dry_run else ""
        lines = [would + change.description for change in changes if change.description]
        if reason := host.left_alone():
            lines.append(reason)
        elif not changes:
            lines.append("already installed" if installing else "not installed")
        elif not args.dry_run:
            lines.append(f"{args.verb}ed; restart {name} if it is running")
        lines += notes
        for kind, path in host.users_own().items():
            lines.append(f"the surefind {kind} in {path} is your own, and stays as it is")
            if kind == "server" and host.server:
                command = shlex.join(host.server.words())
                to_do.append(f"have your server run `{command}`, or remove it and install")
        label = host.name.removeprefix(f"{args.host} ")
        print(*(f"{label}: {line}" for line in lines), sep="\n")
        to_do += filter(None, [host.to_do])
    return [f"{name}: {line}" for line in to_do if installing]
