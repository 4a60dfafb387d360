"""Vue and Svelte. Their scripts are read as TypeScript, and the file defines a component."""

import re

from ...languages import Language, component_name
from ...outline import Entry, Role
from ..reading import Reading
from ..syntax import Tree

OUTSIDE_SCRIPTS = rb'(?s)(?:\A|</script>).*?(?:<script\b(?:[^<>"]|"[^"]*")*>|\Z)'


def read(language: Language, text: bytes, path: str) -> Reading:
    scripts = re.sub(OUTSIDE_SCRIPTS, lambda found: b"\n" * found[0].count(b"\n"), text)
    reading = Tree(language, scripts).repaired().reading()
    name, last = component_name(path), text.rstrip().count(b"\n") + 1
    reading.entries.append(Entry(name, name, "component", 1, last, 1, Role.MEMBER))
    return reading
