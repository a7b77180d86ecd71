"""The two changes to a module's text on its way to Cython. Lines keep their numbers."""

import ast
from collections.abc import Callable


def field_counts(module: ast.Module, parse: Callable[[str], ast.Module]) -> dict[str, int]:
    """Of the named tuples that a module defines, or imports from where we define them."""
    counts = _defined_in(module)
    for node in module.body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("rig_nodes."):
            theirs = _defined_in(parse(str(node.module)))
            counts |= {each.name: theirs[each.name] for each in node.names if each.name in theirs}
    return counts


def _defined_in(module: ast.Module) -> dict[str, int]:
    return {
        node.name: sum(isinstance(line, ast.AnnAssign) for line in node.body)
        for node in module.body
        if isinstance(node, ast.ClassDef) and list(map(ast.unparse, node.bases)) == ["NamedTuple"]
    }


def rewritten(text: str, counts: dict[str, int]) -> str:
    insertions = []
    for node in ast.walk(ast.parse(text)):
        match node:
            # A named tuple is otherwise made by a Python function: `c_record(Pose, (a, b))`.
            case ast.Call(func=ast.Name(id=name) as kind, args=fields, keywords=[]) if counts.get(
                name
            ) == len(fields) > 1 and not any(isinstance(field, ast.Starred) for field in fields):
                insertions += [
                    (kind.lineno, kind.col_offset, b"c_record("),
                    (kind.lineno, kind.col_offset + len(name), b", "),
                    _closing(node),
                ]
            # Cython takes `(*vector, w)` for a pair where the vector is a C value.
            case ast.Tuple(ctx=ast.Load()) | ast.List(ctx=ast.Load()):
                for each in node.elts:
                    if isinstance(each, ast.Starred):
                        insertions += [(each.lineno, each.col_offset + 1, b"list("), _closing(each)]
    lines = text.encode().split(b"\n")
    for number, column, added in sorted(insertions, reverse=True):
        lines[number - 1] = lines[number - 1][:column] + added + lines[number - 1][column:]
    return b"\n".join(lines).decode()


def _closing(node: ast.expr) -> tuple[int, int, bytes]:
    return node.end_lineno or 0, node.end_col_offset or 0, b")"
