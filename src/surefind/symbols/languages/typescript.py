"""TypeScript."""

from dataclasses import replace

from .javascript import WITH_TYPES

LANGUAGE = replace(
    WITH_TYPES,
    name="TypeScript",
    suffixes=".ts .mts .cts",
    shebangs="deno bun tsx ts-node",
    grammar="tree_sitter_typescript:language_typescript",
)
