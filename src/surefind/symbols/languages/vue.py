"""The scripts in Vue and Svelte files, read as TypeScript."""

import re

from ..entries import Entry
from ..language import Language
from . import typescript

_OUTSIDE_SCRIPTS = rb'(?s)(?:\A|</script>).*?(?:<script\b(?:[^<>"]|"[^"]*")*>|\Z)'


def _read(text: bytes) -> list[Entry]:
    from ..syntax import Tree

    scripts = re.sub(_OUTSIDE_SCRIPTS, lambda found: b"\n" * found[0].count(b"\n"), text)
    return Tree(typescript.LANGUAGE, scripts).repaired().entries()


LANGUAGE = Language(
    "Vue and Svelte", ".vue .svelte", read=_read, line_rules=typescript.LANGUAGE.line_rules
)
