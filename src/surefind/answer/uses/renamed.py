"""From what the resolver found to a definition, and what an import's alias stands for."""

from bisect import bisect_right

from ...search.definition.located import Located
from .project import Project
from .things import Declared, Space, Thing

_MOST_FILES = 20
_RENAMING = r"\b(as|import|using|const|let|var)\s+{0}\b|:\s*{0}\b.*require|exports\.{0}\b"


def stood_for(project: Project, alias: str) -> list[Located]:
    """The definitions that are imported or exported under this name."""
    if not alias.isidentifier():
        return []
    things = dict.fromkeys(
        thing
        for file in project.files(project.grep(_RENAMING.format(alias)).paths[:_MOST_FILES])
        for binding in file[alias].bindings
        if binding.is_alias
        for thing in project.resolve(file, binding.term)
    )
    return [found for thing in things if (found := located(project, thing))]


def located(project: Project, thing: Thing) -> Located | None:
    """A declaration's definition, or the component that a file is."""
    if not isinstance(thing, Declared | Space):
        return None
    path = (thing.owner if isinstance(thing, Declared) else thing).file.path
    project.context.parse_whole(document := project.context.documents[path])
    found = [it for it in document.outline.entries if it.kind == "component"]
    if isinstance(thing, Declared) and thing.name != "default":
        place = bisect_right(document.starts, thing.binding.offset) - 1, thing.name
        found = [it for it in document.outline.entries if (it.name_line, it.name) == place]
    return Located(document, found[0]) if found else None
