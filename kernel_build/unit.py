"""Joins the kernel's files into one Cython unit, in which every line knows where it came from."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.kernel.board.variant import STANDARD
from kernel_build.expressions import lower
from kernel_build.functions import (
    Line,
    c_signature,
    indented,
    lower_exported_function,
    lower_kernel_function,
    without_docstring,
)
from kernel_build.scope import Scope
from kernel_build.source import (
    INTRINSICS,
    KernelSourceError,
    Module,
    Origin,
    RefusalError,
    read_module,
    read_modules,
)
from kernel_build.specialise import specialise

API, STANDARD_API = "api", "standard_api"
# Files outside the kernel import it by this name.
KERNEL_PACKAGE = "engine.kernel."
# Modules that kernel files may import for their annotations, which the build drops.
ANNOTATION_MODULES = ("__future__", "collections.abc", "typing")

PRELUDE = """\
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.string cimport memcpy, memset
cdef void* _address(object buffer) except NULL:
    cdef Py_buffer lent
    PyObject_GetBuffer(buffer, &lent, PyBUF_WRITABLE)
    cdef void* address = lent.buf
    PyBuffer_Release(&lent)
    return address
cdef _assign(int* fields, tuple names, dict numbers):
    for index in range(len(names)):
        fields[index] = numbers[names[index]]
"""


@dataclass(frozen=True)
class Unit:
    text: str
    origins: list[Origin]

    def origin(self, line: int) -> Origin:
        return self.origins[min(line, len(self.origins)) - 1]


def join_kernel(folder: Path, variant: int = STANDARD, extension: Path | None = None) -> Unit:
    """With an `extension`, the files of that folder take the place of the kernel's API."""
    scope = Scope()
    intrinsics = read_module(folder / f"{INTRINSICS}.py")
    lines: list[tuple[Origin, str]] = []
    modules = read_modules(folder)
    if extension:
        modules = [m for m in modules if m.path.stem not in (API, STANDARD_API)]
        modules += read_modules(extension)
    modules = [m for m in modules if variant == STANDARD or m.path.stem != STANDARD_API]
    for module in [intrinsics, *specialise(modules, variant)]:
        lowering = _lower_intrinsics if module is intrinsics else _lower_module
        try:
            lines += [(Origin(module.path, at), text) for at, text in lowering(module, scope)]
        except RefusalError as refusal:
            raise KernelSourceError(f"{module.path}:{refusal.line}: {refusal}") from None
    return Unit("".join(f"{text}\n" for _, text in lines), [origin for origin, _ in lines])


def _lower_intrinsics(module: Module, scope: Scope) -> Iterator[Line]:
    yield from (Line(1, text) for text in PRELUDE.splitlines())
    yield from (Line(1, f"ctypedef {c.name} {name}") for name, c in scope.numbers.items())
    yield Line(1, f'cdef extern from "{INTRINSICS}.h" nogil:')
    for node in module.tree.body:
        if isinstance(node, ast.FunctionDef):
            scope.claim(node.name, node, Origin(module.path, node.lineno))
            yield Line(node.lineno, f"    {c_signature(node, scope)}")


def _lower_module(module: Module, scope: Scope) -> Iterator[Line]:
    for node in without_docstring(module.tree.body):
        match node:
            case (
                ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.AnnAssign(target=ast.Name(id=name))
                | ast.Assign(targets=[ast.Name(id=name)])
            ):
                scope.claim(name, node, Origin(module.path, node.lineno))
        yield from _lower_definition(node, scope)


def _may_be_imported(node: ast.ImportFrom) -> bool:
    name = node.module or ""
    return node.level > 0 or name in ANNOTATION_MODULES or name.startswith(KERNEL_PACKAGE)


def _lower_definition(node: ast.stmt, scope: Scope) -> list[Line]:
    if storage := scope.find_storage(node):
        return [Line(node.lineno, f"cdef {storage}")]
    match node:
        case ast.ImportFrom() if _may_be_imported(node):
            if node.module is None or any(a.asname not in (None, a.name) for a in node.names):
                raise RefusalError(node, "kernel files share one namespace: import names as is")
            return []
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
            return [Line(node.lineno, text) for text in _lower_named(name, node, value, scope)]
        case ast.FunctionDef(decorator_list=[ast.Name(id="kernel" | "inline" as mark)]):
            return lower_kernel_function(node, scope, inline=mark == "inline")
        case ast.FunctionDef(decorator_list=[ast.Name(id="exported")]):
            return lower_exported_function(node, scope)
        case ast.ClassDef(decorator_list=[ast.Name(id="struct")], bases=[]):
            scope.structs[node.name] = []
            fields = [_lower_field(field, scope) for field in without_docstring(node.body)]
            scope.structs[node.name] = [field.text for field in fields]
            return [Line(node.lineno, f"cdef struct {node.name}:"), *indented(fields)]
        case ast.ClassDef(decorator_list=[ast.Name(id="exported")], bases=[]):
            scope.classes.add(node.name)
            return [Line(node.lineno, f"cdef class {node.name}:"), *indented(_members(node, scope))]
        case ast.Expr(value=ast.Call(args=[])):
            return [Line(node.lineno, lower(node, scope))]
    raise RefusalError(node, "not one of the kernel's forms: see docs/kernel.md")


def _lower_named(name: str, node: ast.AnnAssign, value: ast.expr, scope: Scope) -> list[str]:
    """Lower a type alias, a constant array or a constant."""
    match node.annotation, value:
        case ast.Name(id="TypeAlias"), _:
            if not isinstance(value, ast.Name):
                return []  # It names a Python type, which only exported code can use.
            scope.numbers[name] = scope.numbers[scope.number_type(value)]
            return [f"ctypedef {value.id} {name}"]
        case (
            ast.Subscript(
                ast.Name("Final"), ast.Subscript(ast.Name("tuple"), ast.Tuple([item, _]))
            ),
            ast.Tuple(elts=items),
        ):
            item_type = scope.number_type(item)
            literals = ", ".join(scope.literal(item_type, each) for each in items)
            return [f"cdef {item_type}[{len(items)}] {name} = [{literals}]"]
        case ast.Subscript(ast.Name("Final"), ast.Name("bool")), _:
            scope.values[name] = scope.evaluate(value)
            scope.literals[name] = str(bool(scope.values[name]))
            return []
        case ast.Subscript(ast.Name("Final"), number_type), _:
            scope.literals[name] = scope.literal(scope.number_type(number_type), value)
            scope.values[name] = scope.evaluate(value)
            return []
    raise RefusalError(node, "write a constant with its type, as in `NAME: Final[Int] = 1`")


def _lower_field(node: ast.stmt, scope: Scope) -> Line:
    if storage := scope.find_storage(node):
        return Line(node.lineno, storage)
    match node:
        case ast.AnnAssign(target=ast.Name(id=name), value=None):
            return Line(node.lineno, f"{scope.require_type(node.annotation, node)} {name}")
    raise RefusalError(node, "a field is `name: Type`, `name = array(...)` or `name = Struct()`")


def _members(node: ast.ClassDef, scope: Scope) -> Iterator[Line]:
    for member in without_docstring(node.body):
        match member:
            case ast.FunctionDef(decorator_list=[]):
                yield from lower_exported_function(member, scope)
            case ast.AnnAssign(target=ast.Name(id=name)) if not scope.find_type(member.annotation):
                yield Line(member.lineno, f"cdef object {name}")
            case _:
                yield Line(member.lineno, f"cdef {_lower_field(member, scope).text}")
