"""The service's side of `surefind-rg`: the method that it calls, and the count of its runs."""

import threading
import time
from collections import Counter
from typing import Any, cast

from ..errors import SurefindError
from ..service import usage
from ..service.call import Call, Methods
from ..tools import methods
from ..validation import convert
from .command import PassThrough
from .protocol import Plan, Request

_MAX_PROGRAMS = 64

# By the stamp of a program: its version and its list of types, as it printed them.
_programs: dict[str, tuple[str, str]] = {}
_runs = {"narrowed": Counter[str](), "passed": Counter[str]()}
_lock = threading.Lock()


def ripgrep(call: Call, params: dict[str, Any]) -> Plan:
    started = time.perf_counter()
    request = convert(params, Request)
    if request.version is not None:
        if len(_programs) >= _MAX_PROGRAMS:
            _programs.clear()
        _programs[request.ripgrep] = request.version, request.type_list
    elif known := _programs.get(request.ripgrep):
        request.version, request.type_list = known
    else:
        return Plan("version")
    try:
        plan, outcome = _plan(call, request), "narrowed"
    except PassThrough as passed:
        plan, outcome = Plan("pass", str(passed).encode(errors="replace").decode()), "passed"
    usage.count(call.settings.host or usage.SHELL, f"rg-{outcome}", time.perf_counter() - started)
    with _lock:
        _runs[outcome][plan.reason.partition(":")[0]] += 1
    return plan


def status(call: Call, params: dict[str, Any]) -> object:
    with _lock:
        runs = {outcome: dict(reasons.most_common()) for outcome, reasons in _runs.items()}
    return cast(dict[str, object], methods.status(call, params)) | {"ripgrep": runs}


def _plan(call: Call, request: Request) -> Plan:
    try:
        from .plan import plan_for  # which needs the kernel, as the service does not

        return plan_for(call, request)
    except ImportError as error:
        raise PassThrough("no index", str(error)) from None
    except OSError as error:
        raise PassThrough("something unreadable", str(error)) from None
    except SurefindError as error:
        call.cancel.check()
        raise PassThrough("a bad pattern, glob or path", str(error).split("\n")[0]) from None


ACCELERATOR_METHODS: Methods = {"ripgrep": ripgrep, "status": status}
