"""Kernel files, in the order in which they are joined."""

import ast
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

# These two only have a meaning for the interpreter.
DIALECT = "dialect"
INTRINSICS = "intrinsics"


class Origin(NamedTuple):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class KernelSourceError(Exception):
    """Kernel source that cannot be compiled. The message starts with its file and line."""


class RefusalError(Exception):
    """A form outside the dialect, found where the file's name is not at hand."""

    def __init__(self, node: ast.stmt | ast.expr | ast.arg, reason: str) -> None:
        super().__init__(reason)
        self.line = node.lineno


@dataclass(frozen=True)
class Module:
    path: Path
    tree: ast.Module


def read_module(path: Path) -> Module:
    try:
        return Module(path, ast.parse(path.read_text(encoding="utf-8")))
    except SyntaxError as error:
        raise KernelSourceError(f"{path}:{error.lineno}: {error.msg}") from None


def read_modules(folder: Path) -> list[Module]:
    """The files to compile, each after those that it imports."""
    skipped = ("__init__", DIALECT, INTRINSICS)
    paths = [path for path in sorted(folder.glob("*.py")) if path.stem not in skipped]
    modules = {path.stem: read_module(path) for path in paths}
    imports = {
        name: [
            node.module
            for node in module.tree.body
            if isinstance(node, ast.ImportFrom) and node.level and node.module in modules
        ]
        for name, module in modules.items()
    }
    try:
        return [modules[name] for name in TopologicalSorter(imports).static_order()]
    except CycleError as error:
        cycle = error.args[1]
        circle = " -> ".join(cycle)
        raise KernelSourceError(f"{modules[cycle[0]].path}:1: circular imports: {circle}") from None
