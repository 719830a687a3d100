"""Puts the settings together from the file and the environment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from bot.common.errors import SetupError
from bot.config.assets import Assets
from bot.config.builtin_only import (
    EXTERNAL_NOTICE,
    excuse_external_keys,
    without_external_keys,
)
from bot.config.challenge import ChallengeSettings
from bot.config.conditions import MOST_COMBINATIONS, TooManyCombinationsError
from bot.config.document import read_document, read_text
from bot.config.engine_options import WEAKENING_OPTIONS
from bot.config.keys import BOTLI_ADVICE, diagnose_key, is_botli
from bot.config.model import Config
from bot.config.reader import Finding, Reader, validate
from bot.config.rules_reader import check_combinations, read_rules
from bot.config.section import Section

S = TypeVar("S", bound=Section)

TOKEN_VARIABLE = "LICHESS_BOT_TOKEN"
TOKEN_FILE_VARIABLE = "LICHESS_BOT_TOKEN_FILE"
WEB_VARIABLES = {key: f"ZEITNOT_WEB_{key.upper()}" for key in ("host", "port", "secret")}
# Diagnosing a key takes a millisecond, and nobody reads more findings than this.
MAX_UNKNOWN_KEYS = 100

# A file keeps lichess-bot's default, which declines bots. With no file, bots are accepted.
WITHOUT_A_FILE = Config(challenge=ChallengeSettings(accept_bot=True))


@dataclass(frozen=True)
class LoadedConfig:
    config: Config
    assets: Assets = field(default_factory=Assets)
    path: Path | None = None
    warnings: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def load_config(path: Path | None, environment: Mapping[str, str]) -> LoadedConfig:
    """Raise `SetupError` with every fault of the file at once."""
    given = {name: value for name, value in environment.items() if value.strip()}
    has_token = TOKEN_VARIABLE in given or TOKEN_FILE_VARIABLE in given
    loaded = _read_file(path, has_token) if path else LoadedConfig(WITHOUT_A_FILE)
    return replace(loaded, config=_with_web(_with_token(loaded.config, path, given), given))


def require_token(config: Config) -> str:
    if token := config.token.get_secret_value():
        return token
    raise SetupError(f"there is no token. Run `zeitnot init`, or put one in {TOKEN_VARIABLE}.")


def token_file_of(config_path: Path) -> Path:
    return config_path.with_suffix(".token")


def override(section: S, key: str, value: str, source: str) -> S:
    """Return the section with one key changed. An error names `source`, and not the value."""
    changed, invalid = validate(type(section), {**dict(section), key: value})
    if invalid:
        raise SetupError(f"{source}: {invalid[0][1]}")
    return changed


def _read_file(path: Path, has_token: bool) -> LoadedConfig:
    reader = Reader(path.parent)
    config = reader.read(Config, read_document(path))
    config = config.model_copy(update={"rules": read_rules(reader)})
    if is_botli(reader.unknown_keys):
        raise SetupError(f"{path} {BOTLI_ADVICE}")
    if not config.runs_external_engine:
        excuse_external_keys(reader)
    has_engine_options = _judge_unknown_keys(reader, config)
    if has_token:
        # The file's own token is not used, and is often a placeholder such as `${TOKEN}`.
        reader.faults = [fault for fault in reader.faults if (*fault.path, fault.key) != ("token",)]
    try:
        assets = check_combinations(reader, config)
    except TooManyCombinationsError:
        many = f"they can apply in more than {MOST_COMBINATIONS} combinations; merge some of them"
        reader.add(reader.faults)(("rules",), many)
    notices: tuple[str, ...] = ()
    if not config.runs_external_engine:
        config = without_external_keys(config)
        if reader.names_engine or has_engine_options:
            notices = (f"{path} {EXTERNAL_NOTICE}",)
    if reader.faults:
        raise SetupError("\n".join(_describe(path, reader.faults)))
    return LoadedConfig(config, assets, path, _describe(path, reader.warnings), notices)


def _judge_unknown_keys(reader: Reader, config: Config) -> bool:
    """Adds to the reader's findings, and tells whether any key is an external engine's option."""
    has_engine_options, reported = False, 0
    for unknown in reader.unknown_keys:
        if not (diagnosis := diagnose_key(unknown, config, reader.names_engine)):
            has_engine_options |= unknown.key not in WEAKENING_OPTIONS
            continue
        if (reported := reported + 1) > MAX_UNKNOWN_KEYS:
            too_many = "too many unknown keys; is it the right file?"
            reader.faults.append(Finding(1, (), "the file", too_many))
            break
        finding = Finding(unknown.entry.line, unknown.path, unknown.entry.key, diagnosis.message)
        (reader.faults if diagnosis.is_fault else reader.warnings).append(finding)
    return has_engine_options


def _describe(path: Path, findings: list[Finding]) -> tuple[str, ...]:
    parents_first = dict.fromkeys(sorted(findings, key=lambda finding: len(finding.path)))
    lines = (
        f"{path}, line {found.line}: {'.'.join([*found.path, found.key])}: {found.message}"
        for found in sorted(parents_first)
    )
    # A slip of indentation or a missing space can make the token part of another key or value.
    return tuple(re.sub(r"\bli[po]_\w+", "(a token)", line) for line in lines)


def _with_token(config: Config, path: Path | None, given: Mapping[str, str]) -> Config:
    if TOKEN_VARIABLE in given:
        return override(config, "token", given[TOKEN_VARIABLE], TOKEN_VARIABLE)
    if file := given.get(TOKEN_FILE_VARIABLE):
        return override(config, "token", read_text(Path(file)), file)
    if path and not config.token.get_secret_value() and (beside := token_file_of(path)).exists():
        return override(config, "token", read_text(beside), str(beside))
    return config


def _with_web(config: Config, given: Mapping[str, str]) -> Config:
    web = config.web
    for key, variable in WEB_VARIABLES.items():
        if variable in given:
            web = override(web, key, given[variable], variable)
    return config.model_copy(update={"web": web})
