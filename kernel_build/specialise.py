"""Cuts the kernel down to one variant, so that its build spends no time on the others."""

import ast
from collections.abc import Iterable

from kernel_build.source import Module

# These marks make a function one that only other kernel code can call.
INTERNAL_MARKS = ("kernel", "inline")


def specialise(modules: list[Module], variant: int) -> list[Module]:
    """Remove the branches that constants rule out, and then the functions that nothing calls."""
    folder = _Folder(variant)
    return _without_unused([Module(each.path, folder.visit(each.tree)) for each in modules])


class _Folder(ast.NodeTransformer):
    """It must see the files in order, since it learns each constant where that is defined."""

    def __init__(self, variant: int) -> None:
        self._variant = variant
        self._constants: dict[str, object] = {}

    def _value_of(self, expression: ast.expr) -> object:
        """Return None if it is not a constant. A mistake is reported when the file is lowered."""
        names = (node.id for node in ast.walk(expression) if isinstance(node, ast.Name))
        if not all(name in self._constants for name in names):
            return None
        code = compile(ast.fix_missing_locations(ast.Expression(expression)), "<constant>", "eval")
        try:
            return eval(code, {"__builtins__": {}}, self._constants)
        except (TypeError, ArithmeticError, ValueError):
            return None

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.FunctionDef):
            returns = [n for n, each in enumerate(node.body) if isinstance(each, ast.Return)]
            node.body = node.body[: returns[0] + 1] if returns else node.body
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.AnnAssign(
                ast.Name(name), ast.Subscript(ast.Name("Final")), ast.expr() as given
            ):
                if isinstance(value := self._value_of(given), int):
                    self._constants[name] = value
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("built_variant"), []):
                return ast.copy_location(ast.Constant(self._variant), node)
        return self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if (value := self._value_of(node.test)) is None:
            return node
        return node.body if value else node.orelse

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        if (value := self._value_of(node.test)) is None:
            return node
        return node.body if value else node.orelse

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        """Fold the constants that it starts with, as Python would evaluate them."""
        self.generic_visit(node)
        while len(node.values) > 1 and (value := self._value_of(node.values[0])) is not None:
            if bool(value) == isinstance(node.op, ast.Or):
                return ast.copy_location(ast.Constant(bool(value)), node)
            del node.values[0]
        return node if len(node.values) > 1 else node.values[0]


def _names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def _internal_name(node: ast.stmt) -> str | None:
    """Return the name of a kernel function or of a module's table, which may go unused."""
    match node:
        case ast.FunctionDef(name=name, decorator_list=[ast.Name(mark)]) if mark in INTERNAL_MARKS:
            return name
        case ast.Assign(targets=[ast.Name(name)]):
            return name
    return None


def _is_initialiser(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)


def _without_unused(modules: list[Module]) -> list[Module]:
    """A file's initialiser stays if any of its functions or tables is used."""
    uses = {
        name: _names_in([node, *filter(_is_initialiser, module.tree.body)])
        for module in modules
        for node in module.tree.body
        if (name := _internal_name(node))
    }
    statements = [node for module in modules for node in module.tree.body]
    waiting = _names_in(n for n in statements if not _internal_name(n) and not _is_initialiser(n))
    used: set[str] = set()
    while waiting := waiting - used:
        used |= waiting
        waiting = {other for name in waiting for other in uses.get(name, ())}

    def is_kept(node: ast.stmt) -> bool:
        if _is_initialiser(node):
            return _names_in([node]) <= used
        return (name := _internal_name(node)) is None or name in used

    return [Module(m.path, ast.Module(list(filter(is_kept, m.tree.body)), [])) for m in modules]
