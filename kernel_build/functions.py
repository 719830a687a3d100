"""Lowers a function, one line of Cython for each line of logic."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from kernel_build.expressions import check_kernel_code, lower
from kernel_build.scope import Scope
from kernel_build.source import RefusalError

SIMPLE_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Break, ast.Continue, ast.Expr, ast.Return)


class Line(NamedTuple):
    """A line of Cython, and the number of the source line that it came from."""

    source_line: int
    text: str


def indented(lines: Iterator[Line] | list[Line]) -> list[Line]:
    return [Line(line.source_line, "    " + line.text) for line in lines]


def without_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    match body:
        case [ast.Expr(value=ast.Constant(value=str())), *rest]:
            return rest
    return body


def c_signature(function: ast.FunctionDef, scope: Scope) -> str:
    arguments = function.args
    if arguments.defaults or arguments.vararg or arguments.kwarg or arguments.kwonlyargs:
        raise RefusalError(function, "a kernel function takes plain positional parameters only")
    parameters = [f"{scope.require_type(p.annotation, p)} {p.arg}" for p in arguments.args]
    match function.returns:
        case ast.Constant(value=None):
            returns = "void"
        case annotation:
            returns = scope.require_type(annotation, function)
    return f"{returns} {function.name}({', '.join(parameters)})"


def lower_kernel_function(function: ast.FunctionDef, scope: Scope, inline: bool) -> list[Line]:
    header = f"cdef {'inline ' * inline}{c_signature(function, scope)} noexcept nogil:"
    return [Line(function.lineno, header), *_Body(scope, in_kernel=True).lower(function)]


def lower_exported_function(function: ast.FunctionDef, scope: Scope) -> list[Line]:
    if function.args.defaults or function.args.kwonlyargs:
        raise RefusalError(function, "an exported function takes plain positional parameters only")
    parameters = [f"{scope.find_type(p.annotation) or ''} {p.arg}" for p in function.args.args]
    # Code that parses keyword arguments would take a good part of the time to compile.
    header = f"def {function.name}({','.join(parameters)}{', /' * bool(parameters)}):"
    return [Line(function.lineno, header), *_Body(scope, in_kernel=False).lower(function)]


class _Body:
    """A function's body. Annotated locals are declared at its top, as Cython requires."""

    def __init__(self, scope: Scope, in_kernel: bool) -> None:
        self.scope = scope
        self.in_kernel = in_kernel
        self.declarations: list[Line] = []

    def lower(self, function: ast.FunctionDef) -> list[Line]:
        statements = self.block(function, without_docstring(function.body))
        return indented(self.declarations) + statements

    def code(self, node: ast.AST) -> str:
        if self.in_kernel:
            check_kernel_code(node)
        return lower(node, self.scope)

    def block(self, owner: ast.stmt, body: list[ast.stmt]) -> list[Line]:
        lines = [line for statement in body for line in self.statement(statement)]
        return indented(lines or [Line(owner.lineno, "pass")])

    def statement(self, node: ast.stmt) -> Iterator[Line]:
        if storage := self.scope.find_storage(node):
            self.declarations.append(Line(node.lineno, f"cdef {storage}"))
            return
        match node:
            case ast.If():
                yield from self.compound(node, f"if {self.code(node.test)}:", node.body)
                if node.orelse:
                    yield from self.compound(node.orelse[0], "else:", node.orelse)
            case ast.While(orelse=[]):
                yield from self.compound(node, f"while {self.code(node.test)}:", node.body)
            case ast.For(orelse=[]):
                yield from self.for_loop(node)
            case ast.With(items=[item]) if ast.unparse(item) == "nogil()" and not self.in_kernel:
                yield from self.compound(node, "with nogil:", node.body)
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                if self.in_kernel or self.scope.find_type(node.annotation):
                    c_type = self.scope.require_type(node.annotation, node)
                    self.declarations.append(Line(node.lineno, f"cdef {c_type} {name}"))
                yield Line(node.lineno, f"{name} = {self.code(value)}")
            case _ if isinstance(node, SIMPLE_STATEMENTS):
                yield Line(node.lineno, self.code(node))
            case ast.Raise() if not self.in_kernel:
                yield Line(node.lineno, self.code(node))
            case _:
                raise RefusalError(node, f"this {type(node).__name__} statement is not supported")

    def compound(self, node: ast.stmt, header: str, body: list[ast.stmt]) -> list[Line]:
        return [Line(node.lineno, header), *self.block(node, body)]

    def for_loop(self, node: ast.For) -> Iterator[Line]:
        target = self.code(node.target)
        match node.iter:
            case ast.Call(func=ast.Name(id="squares"), args=[bitboard]):
                rest = f"_rest_{node.lineno}"
                self.declarations.append(Line(node.lineno, f"cdef U64 {rest}"))
                for text in (
                    f"{rest} = {self.code(bitboard)}",
                    f"while {rest}:",
                    f"    {target} = lowest_square({rest})",
                    f"    {rest} &= {rest} - 1",
                ):
                    yield Line(node.lineno, text)
                yield from self.block(node, node.body)
            case ast.Call(func=ast.Name(id="range"), args=[start, stop, step]):
                # Cython makes a C loop of this only if the step is a plain number.
                bounds = f"{self.code(start)}, {self.code(stop)}, {self.scope.evaluate(step)}"
                yield from self.compound(node, f"for {target} in range({bounds}):", node.body)
            case iterable if self.in_kernel and not ast.unparse(iterable).startswith("range("):
                raise RefusalError(node, "a kernel loop runs over range() or squares()")
            case iterable:
                yield from self.compound(node, f"for {target} in {self.code(iterable)}:", node.body)
