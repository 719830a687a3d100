"""How a file is read that never says `external: true`: an external engine's keys do not count."""

from bot.config.engine import EngineSettings
from bot.config.engine_options import WEAKENING_OPTIONS, UciOptions
from bot.config.model import Config
from bot.config.reader import Finding, Reader

EXTERNAL_NOTICE = (
    "sets up an external engine; Zeitnot's built-in engine plays instead. To play with yours, add"
    " the line `external: true` under `engine:`"
)


def excuse_external_keys(reader: Reader) -> None:
    reader.faults[:] = [fault for fault in reader.faults if not _is_external(fault)]


def _is_external(finding: Finding) -> bool:
    match [key.casefold() for key in (*finding.path, finding.key)]:
        case ["engine", "uci_options", option, *_]:
            return option == "go_commands" or option not in UciOptions.model_fields
        case ["engine", key, *_]:
            return key in EngineSettings.external_keys
    return False


def without_external_keys(config: Config) -> Config:
    options = (
        name
        for name in config.engine.uci_options.options
        if name.casefold() not in WEAKENING_OPTIONS
    )
    changes = dict.fromkeys(EngineSettings.external_keys) | {"uci_options": dict.fromkeys(options)}
    return config.model_copy(update={"engine": config.engine.changed(changes)})
