"""The scripts in Vue and Svelte files, read as TypeScript."""

import re

from ..language import Language
from ..worker.reading import Reading
from . import typescript

_OUTSIDE_SCRIPTS = rb'(?s)(?:\A|</script>).*?(?:<script\b(?:[^<>"]|"[^"]*")*>|\Z)'


def _read(text: bytes) -> Reading:
    from ..worker.syntax import Tree

    scripts = re.sub(_OUTSIDE_SCRIPTS, lambda found: b"\n" * found[0].count(b"\n"), text)
    return Tree(typescript.LANGUAGE, scripts).repaired().reading()


LANGUAGE = Language(
    "Vue and Svelte", ".vue .svelte", read=_read, line_rules=typescript.LANGUAGE.line_rules
)
