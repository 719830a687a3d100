"""Types of single settings. Each reads a value as its writer meant it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationInfo

from bot.common.text import clock_text
from bot.lichess.limits import SPEEDS, read_clock, require_offered, speed_of, user_id
from bot.lichess.variants import VARIANTS


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _yaml_infinity(value: Any) -> Any:
    return "inf" if isinstance(value, str) and value.lower().lstrip("+") == ".inf" else value


def _token(value: SecretStr) -> SecretStr:
    text = value.get_secret_value().strip()
    if text.startswith("$"):
        raise ValueError("variables are not expanded here; put the token in LICHESS_BOT_TOKEN")
    if not re.fullmatch(r"[A-Za-z0-9_]*", text):
        raise ValueError("a token has only letters, digits and _; copy it again from Lichess")
    return SecretStr(text)


def _password(value: SecretStr) -> SecretStr:
    text = value.get_secret_value().strip()
    if text and not 16 <= len(text) <= 256:
        raise ValueError("give 16 to 256 characters, such as those of `openssl rand -hex 16`")
    return SecretStr(text)


def _origin(value: str) -> str:
    url = urlsplit(value.strip())
    is_server = url.scheme in ("http", "https") and url.hostname and url.port != 0
    if not is_server or url.path.strip("/") or url.query or url.fragment or "@" in url.netloc:
        raise ValueError("give only the scheme and the host, as in https://lichess.org")
    # Lichess only redirects from these, and plain HTTP would carry the token in the clear.
    if url.hostname in ("lichess.org", "www.lichess.org"):
        return "https://lichess.org"
    return f"{url.scheme}://{url.netloc.lower()}"


def _url(value: str) -> str:
    url = urlsplit(value.strip())
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError("expected an address that starts with https://")
    return value.strip()


def _user_ids(entries: tuple[str, ...]) -> tuple[str, ...]:
    """No name holds a comma or a space, so `ann, bob` without brackets is two."""
    names = (name for entry in entries for name in re.findall(r"[^,;\s]+", entry))
    return tuple(map(user_id, names))


def find_path(path: Path, folder: Path) -> Path:
    """Look for a path in the config file's folder, and then from the working directory."""
    with suppress(OSError, RuntimeError):  # a locked folder, or the home of an unknown user
        path = path.expanduser()
        if (beside := folder / path).exists():
            return beside
    return path


def _find(path: Path, info: ValidationInfo) -> Path:
    if "\0" in str(path):
        raise ValueError("a path cannot hold a null character")
    return find_path(path, info.context or Path())


def read_time_control(text: str) -> str:
    """Return a speed as Lichess spells it, or an exact clock as `clock_text` does."""
    if "+" in text or "|" in text:
        return clock_text(*read_clock(text), days=None)
    for speed in SPEEDS:
        if speed.casefold() == text.strip().casefold():
            return speed
    raise ValueError(f"{text!r} is not one of {', '.join(SPEEDS)}, or a clock such as 3+2")


def speed_of_time_control(time_control: str) -> str:
    return time_control if time_control in SPEEDS else speed_of(*read_clock(time_control))


def offered(values: Sequence[int], unit: str) -> AfterValidator:
    return AfterValidator(lambda value: require_offered(value, values, unit))


def one_of(*choices: str) -> AfterValidator:
    """Accepts any letter case, and gives the choice as it is spelt here."""
    spellings = {choice.casefold(): choice for choice in choices}

    def choose(value: str) -> str:
        try:
            return spellings[value.strip().casefold()]
        except KeyError:
            raise ValueError(f"{value!r} is not one of {', '.join(choices)}") from None

    return AfterValidator(choose)


OneOrMore = BeforeValidator(_as_list)
Token = Annotated[SecretStr, AfterValidator(_token)]
Password = Annotated[SecretStr, AfterValidator(_password)]
Origin = Annotated[str, AfterValidator(_origin)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
PositiveSeconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Bound = Annotated[float, Field(ge=0), BeforeValidator(_yaml_infinity)]
Users = Annotated[tuple[str, ...], AfterValidator(_user_ids), OneOrMore]
Urls = Annotated[tuple[Annotated[str, AfterValidator(_url)], ...], OneOrMore]
FoundPath = Annotated[Path, AfterValidator(_find)]
Paths = Annotated[tuple[FoundPath, ...], OneOrMore]
Variant = Annotated[str, one_of(*VARIANTS)]
TimeControl = Annotated[str, AfterValidator(read_time_control)]
Mode = Annotated[str, one_of("casual", "rated")]
