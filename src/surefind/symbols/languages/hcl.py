"""HCL, as in Terraform. A block is named by its last label, and qualified as code refers to it."""

from ..entries import Role
from ..language import Language
from ..line_rules import (
    DOUBLE_QUOTED,
    HASH_COMMENT,
    SLASH_COMMENT,
    STAR_COMMENT,
    UNINDENTED,
    LineRule,
    LineRules,
    here_document,
)
from ..nodes import Declaration, Node, child_of_type, children_of_type, text_of

_KINDS = {
    "resource": "resource",
    "data": "resource",
    "module": "module",
    "variable": "variable",
    "output": "variable",
}
_REFERRED_AS = {"resource": "", "variable": "var"}


def _block(node: Node, outer: str) -> Declaration | None:
    parts = children_of_type(node, "identifier", "string_lit")
    *owners, name = [text_of(part).strip('"') for part in parts] or [""]
    if outer and not owners:  # only a group of settings
        return None
    if outer or not owners:
        title = ".".join([*owners, name])
        return Declaration(
            parts[-1] if parts else None, "block", Role.LABEL, text=name, title=title
        )
    kind = _KINDS.get(owners[0], "block")
    owners[0] = _REFERRED_AS.get(owners[0], owners[0])
    return Declaration(parts[-1], kind, owner=".".join(filter(None, owners)), text=name)


def _attribute(node: Node, outer: str) -> Declaration | None:
    name = child_of_type(node, "identifier")
    if not outer:
        return Declaration(name, "variable", Role.VALUE)
    block = node.parent.parent if node.parent else None
    is_local = text_of(child_of_type(block, "identifier")) == "locals"
    return Declaration(name, "variable", Role.VALUE, owner="local") if is_local else None


LANGUAGE = Language(
    "HCL",
    ".tf .tfvars .hcl .tofu .nomad",
    grammar="tree_sitter_hcl",
    node_rules={"block": _block, "attribute": _attribute},
    line_rules=LineRules(
        (LineRule(rf'{UNINDENTED}[\w-]++(?:\s++"[^"]++")++(?=\s*+\{{)', kind="block"),),
        (STAR_COMMENT, here_document("<<", "-?+")),
        (HASH_COMMENT, SLASH_COMMENT, DOUBLE_QUOTED),
    ),
)
