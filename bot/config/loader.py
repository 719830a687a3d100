"""Puts the settings together from the file and the environment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bot.config.document import read_document, read_text
from bot.config.model import ChallengeSettings, Config, Section
from bot.config.reader import Finding, Reader, validate
from bot.errors import SetupError

S = TypeVar("S", bound=Section)

TOKEN_VARIABLE = "LICHESS_BOT_TOKEN"
TOKEN_FILE_VARIABLE = "LICHESS_BOT_TOKEN_FILE"
WEB_VARIABLES = {"host": "ZEITNOT_WEB_HOST", "port": "ZEITNOT_WEB_PORT"}

# A file keeps lichess-bot's default, which declines bots. Without one, nothing is to be kept.
WITHOUT_A_FILE = Config(challenge=ChallengeSettings(accept_bot=True))


@dataclass(frozen=True)
class LoadedConfig:
    config: Config
    warnings: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def load_config(path: Path | None, environment: Mapping[str, str]) -> LoadedConfig:
    """Raises `SetupError` with every fault of the file at once."""
    loaded = _read_file(path) if path else LoadedConfig(WITHOUT_A_FILE)
    return LoadedConfig(_overlay(loaded.config, environment), loaded.warnings, loaded.notices)


def _read_file(path: Path) -> LoadedConfig:
    reader = Reader()
    config = reader.read(Config, read_document(path))
    if reader.faults:
        raise SetupError("\n".join(_describe(path, reader.faults)))
    notice = f"{path} sets up an external engine; Zeitnot's built-in engine plays instead"
    notices = (notice,) if reader.has_external_engine else ()
    return LoadedConfig(config, _describe(path, reader.warnings), notices)


def _describe(path: Path, findings: list[Finding]) -> tuple[str, ...]:
    lines = (f"{path}, line {f.line}: {'.'.join(f.path)}: {f.message}" for f in sorted(findings))
    # A slip of indentation or a missing space can make the token part of another key or value.
    return tuple(re.sub(r"\bli[po]_\w+", "(a token)", line) for line in lines)


def _overlay(config: Config, environment: Mapping[str, str]) -> Config:
    given = {name: value for name, value in environment.items() if value.strip()}
    if TOKEN_VARIABLE in given:
        config = _override(config, "token", given[TOKEN_VARIABLE], TOKEN_VARIABLE)
    elif file := given.get(TOKEN_FILE_VARIABLE):
        config = _override(config, "token", read_text(Path(file)), file)
    web = config.web
    for key, variable in WEB_VARIABLES.items():
        if variable in given:
            web = _override(web, key, given[variable], variable)
    return config.model_copy(update={"web": web})


def _override(section: S, key: str, value: str, source: str) -> S:
    changed, invalid = validate(type(section), {**dict(section), key: value})
    if invalid:
        raise SetupError(f"{source}: {invalid[0][1]}")
    return changed
