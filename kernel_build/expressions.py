"""Lowers expressions, and refuses those that C and Python would compute differently."""

import ast
from copy import deepcopy

from kernel_build.scope import Scope
from kernel_build.source import RefusalError

KERNEL_EXPRESSIONS = (
    ast.Attribute,
    ast.BinOp,
    ast.BoolOp,
    ast.Call,
    ast.Compare,
    ast.Constant,
    ast.IfExp,
    ast.Name,
    ast.Subscript,
    ast.UnaryOp,
)


def check_kernel_code(code: ast.AST) -> None:
    for node in ast.walk(code):
        match node:
            case ast.BinOp() | ast.AugAssign() if isinstance(
                node.op, ast.Div | ast.FloorDiv | ast.Mod | ast.Pow
            ):
                raise RefusalError(node, "C rounds the other way: use divide(), a shift or a mask")
            case ast.BinOp(left=ast.Constant(), op=ast.LShift()):
                raise RefusalError(node, "C shifts a literal as 32 bits: use bit() or cast()")
            case ast.Constant(value=value) if not isinstance(value, int):
                raise RefusalError(node, f"{value!r} is not a whole number")
            case ast.Constant(value=int(value)) if value >= 2**31:
                raise RefusalError(node, "give a number this wide a name and a type")
            case ast.expr() if not isinstance(node, KERNEL_EXPRESSIONS):
                raise RefusalError(node, f"a kernel function cannot use {type(node).__name__}")


class _Rewriter(ast.NodeTransformer):
    """Python's AST has no nodes for Cython's syntax, so that is carried as the text of a name."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self.scope.literals:
            return node
        if isinstance(node.ctx, ast.Store):
            raise RefusalError(node, f"{node.id} is a constant")
        return ast.Name(self.scope.literals[node.id])

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        # Left to itself, Cython infers a Python object for a comparison's result.
        return ast.Name(f"(<bint>({ast.unparse(self.generic_visit(node))}))")

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        arguments = [f"({ast.unparse(argument)})" for argument in node.args]
        match ast.unparse(node.func), arguments:
            case "cast", [_, value]:
                return ast.Name(f"(<{self.scope.number_type(node.args[0])}>{value})")
            case "view", [_, buffer]:
                return ast.Name(f"(<{self.scope.number_type(node.args[0])}*>_address{buffer})")
            case "tail", [items, start]:
                return ast.Name(f"(&{items}[{start}])")
            case "copy", [target, source]:
                return ast.Name(f"memcpy({target}, {source}, sizeof({target}[0]))")
            case "clear", [target]:
                return ast.Name(f"memset({target}, 0, sizeof({target}[0]))")
            case "assign", [_, target, numbers]:
                fields = self.scope.int_fields(node.args[0])
                return ast.Name(f"_assign(<int*>{target}, {fields!r}, {numbers})")
            case "squares", _:
                raise RefusalError(node, "squares() can only be the iterable of a for loop")
            case name, _ if name == "array" or name in self.scope.structs:
                raise RefusalError(node, "storage must be assigned straight to a name")
        return node


def lower(code: ast.AST, scope: Scope) -> str:
    """An expression or a one-line statement, in Cython."""
    return ast.unparse(_Rewriter(scope).visit(deepcopy(code)))
