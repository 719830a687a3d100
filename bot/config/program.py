"""An external engine as a program to start, and what it declares about itself when it has."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from bot.config.engine import EngineSettings
from bot.config.section import OnFinding
from bot.config.values import find_path


@dataclass(frozen=True)
class Program:
    protocol: str
    file: Path  # absolute, since the engine may run in another directory
    interpreter: tuple[str, ...] = ()  # with its options
    arguments: tuple[str, ...] = ()
    working_dir: Path | None = None
    options: tuple[tuple[str, str], ...] = ()
    silences_stderr: bool = False


@dataclass(frozen=True)
class Declaration:
    name: str
    checksum: str  # of its file, since an author's builds often share a name
    variants: frozenset[str]  # by Lichess's keys

    @property
    def label(self) -> str:
        return f"{self.name} #{self.checksum}" if self.checksum else self.name


def find_program(settings: EngineSettings, folder: Path, fault: OnFinding) -> Program | None:
    """`folder` is the config's. Return None for the built-in engine."""
    if not (settings.external and settings.name):
        return None
    name, is_python = Path(settings.name), settings.protocol == "python"
    file = (settings.dir / name if settings.dir else _find_command(name, folder)).absolute()
    if problem := _problem_with(file, must_run=not (is_python or settings.interpreter)):
        fault(("engine", "name"), problem)
    interpreter: tuple[str, ...] = ()
    if settings.interpreter:
        command = _find_command(Path(settings.interpreter), folder).absolute()
        interpreter = (str(command), *settings.interpreter_options)
        if problem := _problem_with(command, must_run=True):
            fault(("engine", "interpreter"), problem)
    if settings.working_dir and not os.path.isdir(settings.working_dir):  # noqa: PTH112
        fault(("engine", "working_dir"), f"there is no folder {settings.working_dir}")
    flags = settings.engine_options.items()
    return Program(
        protocol=settings.protocol,
        file=file,
        interpreter=interpreter,
        arguments=tuple(f"--{key}={value}" if value else f"--{key}" for key, value in flags),
        working_dir=settings.working_dir,
        options=() if is_python else tuple(settings.options.to_send().items()),
        silences_stderr=settings.silence_stderr,
    )


def _find_command(name: Path, folder: Path) -> Path:
    """A folder may have the name of a program in `PATH`, as a checkout of `stockfish` does."""
    path = find_path(name, folder)
    return path if _is_file(path) else Path(shutil.which(name) or folder / path)


def _is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, this raises no error for a locked folder or an impossible name."""
    return os.path.isfile(path)  # noqa: PTH113


def _problem_with(file: Path, must_run: bool) -> str | None:
    if not _is_file(file):
        return f"there is no file {file}"
    if must_run and not os.access(file, os.X_OK):
        return f"{file} lacks its run bit; set it with `chmod +x`"
    return None
