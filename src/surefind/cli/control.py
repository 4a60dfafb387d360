"""`surefind status` and `surefind stop`. Neither starts the service."""

import json
from typing import Any

import msgspec

from ..output.terminal import escape
from ..service.client import ConfinedError, ask_if_running, stop_all
from ..service.usage import ToolUsage, format_time, read_usage


def status(as_json: bool) -> int:
    absence = "The service is not running. The next search starts it."
    try:
        report = ask_if_running("status")
    except ConfinedError as error:
        report, absence = None, f"Searches from here use no service: {escape(str(error))}."
    usage = read_usage()
    if as_json:
        state = {"running": bool(report), **(report or {"workspaces": []})}
        print(json.dumps(state | {"usage": msgspec.to_builtins(usage)}))
        return 0
    if not report:
        print(absence)
    else:
        held = report.get("residentBytes")
        memory = f", and holds {held / (1 << 20):.1f} MB in all" if held else ""
        print(f"surefind {report['version']} is running as process {report['pid']}{memory}.")
        for workspace in report["workspaces"]:
            print(f"\n{escape(workspace['root'])}\n  {_describe(workspace)}")
        for outcome, reasons in report.get("ripgrep", {}).items():
            if reasons:
                print(f"\nsurefind-rg {outcome} {sum(reasons.values()):,} runs")
            for reason, count in reasons.items():
                print(f"  {count:>6,}  {escape(reason)}")
    if usage:
        _print_usage(usage)
    return 0


def stop() -> int:
    print("Stopped the service." if stop_all() else "The service is not running.")
    return 0


def _print_usage(usage: list[ToolUsage]) -> None:
    rows = [("host", "tool", "calls", "last use", "median")]
    for row in usage:
        median = f"{row.median_ms:,.{1 if row.median_ms < 10 else 0}f} ms"
        last_use = format_time(row.last_used)
        rows.append((escape(row.host), escape(row.tool), f"{row.calls:,}", last_use, median))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for cells in rows:
        columns = zip(cells, "<<><>", widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in columns))


def _describe(workspace: dict[str, Any]) -> str:
    state = workspace["state"]
    facts = [f"indexing, {workspace['progress']:.0%} done" if state == "indexing" else state]
    if state != "live":
        facts += [
            f"{workspace['files']:,} files",
            f"{workspace['memoryBytes'] / (1 << 20):.1f} MB",
            f"fresh by {workspace['freshness']}",
        ]
    if workspace["watches"]:
        facts.append(f"{workspace['watches']:,} watches")
    detail = f" ({escape(workspace['detail'])})" if workspace["detail"] else ""
    return ", ".join(facts) + detail
