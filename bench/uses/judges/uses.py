"""Prints what jedi binds each function's name to, in the files named on standard input."""

import ast
import sys
from pathlib import Path

import jedi

ROOT = Path.cwd()
PROJECT = jedi.Project(ROOT, added_sys_path=[ROOT / "src"])


def declared(body, owner=""):
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from declared(node.body, f"{owner}{node.name}.")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield owner, node


def words(tree):
    """The line, column and text of each name that is read, and of each attribute."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield node.lineno, node.end_col_offset, node.id
        elif isinstance(node, ast.Attribute):
            yield node.end_lineno, node.end_col_offset, node.attr


def inherited(script, node):
    """Where the bases of the class declare each of their members. jedi has no public way."""
    for name in script.infer(node.lineno, node.col_offset + len("class ")):
        for base in list(name._name._value.py__mro__())[1:]:
            path = base.get_root_context().py__file__()
            if path and hasattr(base.tree_node, "iter_funcdefs"):
                for method in base.tree_node.iter_funcdefs():
                    yield method.name.value, (path, method.name.line)


def main():
    texts = {path: Path(path).read_text("utf-8") for path in sys.stdin.read().splitlines()}
    trees = {path: ast.parse(text) for path, text in texts.items()}
    ids, names = {}, set()
    for path, tree in trees.items():
        print("file", path, sep="\t")
        for owner, node in declared(tree.body):
            if not node.name.endswith("__"):
                ids[ROOT / path, node.lineno] = f"{path}#{owner}{node.name}"
                names.add(node.name)
                print("def", ids[ROOT / path, node.lineno], sep="\t")
    for path, tree in trees.items():
        script = jedi.Script(texts[path], path=path, project=PROJECT)
        lines = texts[path].encode().split(b"\n")
        aliases = {n.asname for n in ast.walk(tree) if isinstance(n, ast.alias) and n.name in names}
        for line, end, word in words(tree):
            if word in names or word in aliases:
                column = len(lines[line - 1][:end].decode()) - 1
                found = script.goto(line, column, follow_imports=True)
                targets = {
                    ids.get((each.module_path, each.line), "") if each.type != "param" else ""
                    for each in found
                }
                for target in targets or ["?"]:
                    print("ref", path, line, word, target, sep="\t")
        for node in (each for each in tree.body if isinstance(each, ast.ClassDef)):
            own = {
                each.name: ids.get((ROOT / path, each.lineno)) for _, each in declared(node.body)
            }
            for name, place in inherited(script, node):
                if own.get(name) and place in ids:
                    print("overrides", own[name], ids[place], sep="\t")


main()
