"""Writes a module's type annotations out as Cython declarations.

Floats, vectors and quaternions then become C values, classes become C structures, and calls
between compiled modules become C calls. The source stays plain Python, and mypy keeps it true.
"""

import ast
from collections.abc import Iterator, Mapping

_DOUBLE = "double"
_OBJECT = "object"
_C_TYPES = {
    "float": _DOUBLE,
    "Vec3": "(double, double, double)",
    "Quat": "(double, double, double, double)",
}
_CONSTANTS = {
    **dict.fromkeys(("vec.ZERO", "vec.X", "vec.Y", "vec.Z"), _C_TYPES["Vec3"]),
    **dict.fromkeys(("math.inf", "math.pi", "math.tau", "TICK_S"), _DOUBLE),
}
_OF_FLOATS = {f"math.{name}" for name in ("atan2", "cos", "hypot", "radians", "sin", "sqrt", "tan")}
C_LIBRARY = "rig_nodes.compiled.c_library"
_SUSPENDS = (ast.GeneratorExp, ast.Lambda, ast.FunctionDef, ast.Yield, ast.YieldFrom)


def declarations(name: str, modules: Mapping[str, ast.Module]) -> str:
    """The text of the .pxd file for one of the modules that are compiled together."""
    return "".join(f"{line}\n" for line in _Declarer(name, modules).lines())


def _is_callable_from_c(function: ast.FunctionDef) -> bool:
    arguments = function.args
    return not (
        function.decorator_list
        or function.name.startswith("__")
        or arguments.vararg
        or arguments.kwarg
        or arguments.kwonlyargs
        or any(isinstance(node, _SUSPENDS) for line in function.body for node in ast.walk(line))
    )


def _is_plain(kind: ast.ClassDef) -> bool:
    """With only methods in its body, and no base but another like it."""
    return not kind.decorator_list and all(
        isinstance(node, ast.FunctionDef | ast.Expr) for node in kind.body
    )


class _Declarer:
    def __init__(self, name: str, modules: Mapping[str, ast.Module]) -> None:
        self._body, self._modules = modules[name].body, modules
        self._classes: set[str] = set()
        self._name = name
        self._returns: dict[str, str] = {}
        self._in_c: set[str] = set()
        """The names by which this module calls functions that are declared."""

        walked = list(ast.walk(modules[name]))
        self._calls = [node for node in walked if isinstance(node, ast.Call)]
        called = {call.func for call in self._calls}
        self._passed_on = {
            node.id if isinstance(node, ast.Name) else node.attr
            for node in walked
            if isinstance(node, ast.Name | ast.Attribute) and node not in called
        }
        self._constants = dict(_CONSTANTS)

    def lines(self) -> Iterator[str]:
        yield f"from {C_LIBRARY} cimport c_record"
        for node in self._body:
            match node:
                case ast.Import(names=[ast.alias(name="math")]):
                    yield f"cimport {C_LIBRARY} as math"
                case ast.ImportFrom(module=str(source), names=names):
                    for alias in names:
                        yield from self._imported(source, alias.name)
                case ast.Assign(targets=[target], value=value):
                    yield from self._private_constants(target, value)
                case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation):
                    if name.startswith("_") and (kind := _C_TYPES.get(ast.unparse(annotation))):
                        yield f"cdef {kind} {name}"
                case ast.FunctionDef() if _is_callable_from_c(node):
                    self._in_c.add(node.name)
                    yield self._signature(node)
                case ast.ClassDef() if _is_plain(node) and self._has_known_bases(node):
                    self._classes.add(node.name)
                    yield from self._class(node)
        self._check_calls()

    def _check_calls(self) -> None:
        """Cython would compile these, and they would fail when run."""
        for call in self._calls:
            name = ast.unparse(call.func)
            if name in self._in_c and any(isinstance(each, ast.Starred) for each in call.args):
                raise SyntaxError(
                    f"{self._name}, line {call.lineno}: {name} is called in C, "
                    "so its arguments must be given one by one, with no *"
                )

    def _has_known_bases(self, kind: ast.ClassDef) -> bool:
        return all(ast.unparse(base) in self._classes for base in kind.bases)

    def _imported(self, source: str, name: str) -> Iterator[str]:
        if module := self._modules.get(f"{source}.{name}"):
            for node in module.body:
                if isinstance(node, ast.FunctionDef):
                    self._returns[f"{name}.{node.name}"] = self._type(node.returns)
                    self._in_c.add(f"{name}.{node.name}")
            yield f"from {source} cimport {name}"
        elif source in self._modules:
            theirs = _Declarer(source, self._modules)
            list(theirs.lines())
            if name in theirs._classes | theirs._in_c:
                (self._classes if name in theirs._classes else self._in_c).add(name)
                yield f"from {source} cimport {name}"

    def _private_constants(self, target: ast.expr, value: ast.expr) -> Iterator[str]:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=True):
                yield from self._private_constants(*pair)
        elif (name := ast.unparse(target)).startswith("_") and self._guess(value, {}) == _DOUBLE:
            self._constants[name] = _DOUBLE
            yield f"cdef {_DOUBLE} {name}"

    def _type(self, annotation: ast.expr | None) -> str:
        name = ast.unparse(annotation) if annotation else _OBJECT
        return name if name in self._classes else _C_TYPES.get(name, _OBJECT)

    def _guess(self, value: ast.expr, arguments: Mapping[str, str]) -> str:
        """The type of an expression where that is plain to see, and otherwise `object`."""
        match value:
            case ast.Constant(value=float()):
                return _DOUBLE
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._guess(operand, arguments)
            case ast.BinOp(left=left, right=right):
                kinds = {
                    self._guess(side, arguments)
                    for side in (left, right)
                    if not isinstance(side, ast.Constant) or not isinstance(side.value, int)
                }
                return _DOUBLE if kinds == {_DOUBLE} else _OBJECT
            case ast.Call(func=function):
                name = ast.unparse(function)
                if name in _OF_FLOATS:
                    return _DOUBLE
                return name if name in self._classes else self._returns.get(name, _OBJECT)
        name = ast.unparse(value)
        return arguments.get(name) or self._constants.get(name, _OBJECT)

    def _signature(self, function: ast.FunctionDef) -> str:
        arguments = function.args.args
        first_optional = len(arguments) - len(function.args.defaults)
        listed = [
            each.arg
            if each.arg == "self"
            else f"{self._type(each.annotation)} {each.arg}{'=*' * (index >= first_optional)}"
            for index, each in enumerate(arguments)
        ]
        is_inner = function.name.startswith("_") and function.name not in self._passed_on
        head = f"{'cdef' if is_inner else 'cpdef'} {self._type(function.returns)}"
        return f"{head} {function.name}({', '.join(listed)})"

    def _class(self, kind: ast.ClassDef) -> Iterator[str]:
        bases = ", ".join(map(ast.unparse, kind.bases))
        yield f"cdef class {kind.name}({bases}):" if bases else f"cdef class {kind.name}:"
        methods = [node for node in kind.body if isinstance(node, ast.FunctionDef)]
        fields: dict[str, str] = {}
        for method in methods:
            for name, field_type in self._fields(method):
                fields.setdefault(name, field_type)
        for name, field_type in fields.items():
            yield f"    cdef {'' if name.startswith('_') else 'public '}{field_type} {name}"
        for method in filter(_is_callable_from_c, methods):
            self._in_c.add(f"self.{method.name}")
            yield f"    {self._signature(method)}"

    def _fields(self, method: ast.FunctionDef) -> Iterator[tuple[str, str]]:
        """As with mypy, the first assignment decides an attribute's type."""
        arguments = {each.arg: self._type(each.annotation) for each in method.args.args}
        is_first = method.name == "__init__"
        for node in ast.walk(method):
            match node:
                case ast.AnnAssign(target=ast.Attribute(value=ast.Name(id="self"), attr=name)):
                    yield name, self._type(node.annotation)
                case ast.Assign(targets=targets, value=value) if is_first:
                    for target in targets:
                        if (
                            isinstance(target, ast.Attribute)
                            and ast.unparse(target.value) == "self"
                        ):
                            yield target.attr, self._guess(value, arguments)
                case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()):
                    yield name, _OBJECT
