"""`surefind install` and `surefind uninstall`."""

import argparse
import sys

from ..config.editing import Change, apply
from ..dsh.profile import Profile, dsh_home, find_profiles
from ..errors import PathError, SurefindError
from ..hosts.catalog import ALIASES, HOSTS
from ..hosts.host import NO_RIPGREP
from ..hosts.programs import ripgrep_version

_ALL = ["dsh", *HOSTS]


def main(argv: list[str]) -> int:
    return _run("install", "Set surefind up in agent hosts, or bring it up to date.", argv)


def main_uninstall(argv: list[str]) -> int:
    return _run("uninstall", "Remove surefind from agent hosts.", argv)


def _run(verb: str, description: str, argv: list[str]) -> int:
    args = _parse(verb, description, argv)
    names = [args.host] if args.host else [name for name in _ALL if _applies(name, args)]
    if not names and verb == "install":
        raise PathError(f"found no agent host; start yours once, or name it: {', '.join(_ALL)}")
    if not names:
        print("surefind is installed in no host")
    to_do: list[str] = []
    failed = False
    for name in names:
        try:
            to_do += _change_dsh(args) if name == "dsh" else _change_host(name, args)
        except BrokenPipeError:
            raise
        except (SurefindError, OSError) as error:
            failed = True
            sys.stdout.flush()
            print(f"surefind: cannot {verb} in {name}: {error}", file=sys.stderr)
    if to_do:
        print("\nLeft for you to do:", *(f"  {line}" for line in to_do), sep="\n")
    return 2 if failed else 0


def _parse(verb: str, description: str, argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"surefind {verb}", description=description)
    parser.set_defaults(verb=verb)
    parser.add_argument(
        "host",
        nargs="?",
        choices=_ALL,
        type=lambda name: ALIASES.get(name, name),
        help="default: every host on this machine",
    )
    parser.add_argument("--dry-run", action="store_true", help="list the changes and make none")
    rg_help = "also make surefind-rg the host's rg" if verb == "install" else argparse.SUPPRESS
    parser.add_argument("--rg", action="store_true", help=rg_help)
    dsh = parser.add_argument_group("for dsh")
    dsh.add_argument(
        "--profile", action="append", default=[], metavar="NAME", help="default: every profile"
    )
    dsh.add_argument("--dsh-home", metavar="DIR", help="default: DSH_HOME, else ~/.dsh")
    args = parser.parse_args(argv)
    if args.host == "dsh" and args.rg:
        parser.error("dsh needs no --rg, since the plugin answers its grep and glob")
    if args.host in HOSTS and (args.profile or args.dsh_home is not None):
        parser.error("--profile and --dsh-home are only for dsh")
    return args


def _applies(name: str, args: argparse.Namespace) -> bool:
    """Whether a command that names no host is for this one."""
    if name != "dsh":
        host = HOSTS[name](False)
        return host.is_present() if args.verb == "install" else host.is_mentioned()
    try:
        profiles = find_profiles(dsh_home(args.dsh_home))
    except PathError:
        return bool(args.profile or args.dsh_home)
    return args.verb == "install" or any(profile.is_mentioned() for profile in profiles)


def _change_dsh(args: argparse.Namespace) -> list[str]:
    profiles = find_profiles(dsh_home(args.dsh_home), args.profile)
    plans: dict[Profile, list[Change]] = {}

    def plan() -> list[Change]:
        """All profiles together, so that a broken one stops all of it."""
        for profile in profiles:
            plans[profile] = profile.install() if args.verb == "install" else profile.uninstall()
        return [change for changes in plans.values() for change in changes]

    apply(plan, args.dry_run)
    for profile, changes in plans.items():
        name = profile.path.name if args.host else f"dsh {profile.path.name}"
        _report(name, "dsh", changes, args, profile.not_ours())
    return []


def _change_host(name: str, args: argparse.Namespace) -> list[str]:
    """Returns what is left for the user to do."""
    host = HOSTS[name](True)
    if args.verb == "uninstall":
        _report(name, name, apply(host.uninstall, args.dry_run, host.lock), args)
        notes, to_do = host.users_own(), []
    else:
        with_rg = args.rg or host.rg.is_installed()
        ripgrep = host.ripgrep() if with_rg else None
        no_gain = host.why_rg_gains_nothing(ripgrep_version(ripgrep) if ripgrep else "")
        no_gain = no_gain or ("" if ripgrep else NO_RIPGREP)
        notes = [no_gain] if with_rg and no_gain else []
        # Where it gains nothing, only a user who names the host gets it.
        if not host.rg_note or (no_gain and not args.host and not host.rg.is_installed()):
            with_rg = False
        host = HOSTS[name](with_rg)
        _report(name, name, apply(lambda: host.install(with_rg), args.dry_run, host.lock), args)
        notes += [host.rg_note] if with_rg else []
        notes += host.users_own()
        to_do = [*filter(None, [host.server_advice()]), *host.to_do]
    for note in notes:
        print(f"{name}: {note}")
    return [f"{name}: {line}" for line in to_do]


def _report(
    name: str, program: str, changes: list[Change], args: argparse.Namespace, verdict: str = ""
) -> None:
    for change in changes:
        if change.description:
            print(f"{name}: {'would ' if args.dry_run else ''}{change.description}")
    if verdict:
        print(f"{name}: {verdict}")
    elif not changes:
        print(f"{name}: {'already' if args.verb == 'install' else 'not'} installed")
    elif not args.dry_run:
        print(f"{name}: {args.verb}ed; restart {program} if it is running")
