"""Kernel files, in the order in which they are joined."""

import ast
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

# These two files are not compiled: they give the forms a meaning when interpreted.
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


def imported_paths(module: Module) -> list[Path]:
    """The files that the module's relative imports name."""
    return [
        module.path.parents[node.level - 1].joinpath(*node.module.split(".")).with_suffix(".py")
        for node in module.tree.body
        if isinstance(node, ast.ImportFrom)
        and node.module
        and 0 < node.level <= len(module.path.parents)
    ]


def read_modules(folder: Path) -> list[Module]:
    """The files to compile, from the folder and its subfolders, each after those it imports."""
    skipped = folder / f"{DIALECT}.py", folder / f"{INTRINSICS}.py"
    modules = {
        path: read_module(path)
        for path in sorted(folder.rglob("*.py"))
        if path.stem != "__init__" and path not in skipped
    }
    imports = {
        path: [imported for imported in imported_paths(module) if imported in modules]
        for path, module in modules.items()
    }
    try:
        return [modules[path] for path in TopologicalSorter(imports).static_order()]
    except CycleError as error:
        cycle = error.args[1]
        circle = " -> ".join(str(path.relative_to(folder)) for path in cycle)
        raise KernelSourceError(f"{cycle[0]}:1: circular imports: {circle}") from None
