"""`surefind mcp`."""

import argparse
import logging
import os

from ..config.sources import parse_flags
from ..system.paths import working_directory


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="surefind mcp", description="Serve the search tools over MCP, on stdin and stdout."
    )
    parser.add_argument("--cwd", default=".", help="the project directory (default: this one)")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="override a setting"
    )
    parser.add_argument(
        "--text-only",
        action="store_true",
        help="give no structured results, which hosts prefer to the text",
    )
    args = parser.parse_args(argv)
    # An editor with no folder open leaves its variable empty or as it stands.
    named = "." if args.cwd.startswith("${") else args.cwd
    cwd = working_directory(os.path.abspath(os.path.expanduser(named)))
    settings = parse_flags(args.set)
    logging.basicConfig(format="surefind: %(message)s")

    import anyio

    from ..mcp.server import SearchServer

    anyio.run(SearchServer(cwd, settings, args.text_only).run)
    return 0
