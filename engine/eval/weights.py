"""The evaluation's weights, and their TOML files, whose format docs/evaluation.md gives."""

import re
import tomllib
from array import array
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from os import PathLike
from pathlib import Path

from engine.errors import InputError
from engine.eval.terms import Term, all_terms
from engine.kernel.eval.terms import FULL_SCALE, KING_AND_PAWN_DRAW, WEIGHT_COUNT
from engine.text_files import decode_text, read_bytes

FORMAT_VERSION = 1
DATA = Path(__file__).parents[1] / "data"
SHIPPED = DATA / "weights.toml"
# Files in the package that can be named without a path.
EXAMPLES = {"material-only": DATA / "material-only.toml"}
MAX_FILE_BYTES = 256 * 1024
# A position's counts total far less than 200,000, so no sum of these can leave 32 bits.
MAX_WEIGHT = 10_000
PHASES = ("mg", "eg")


@dataclass(frozen=True)
class Weights:
    """A middlegame and an endgame value for every entry of every term."""

    mg: tuple[int, ...]
    eg: tuple[int, ...]

    def __post_init__(self) -> None:
        for values in (self.mg, self.eg):
            scalings = values[KING_AND_PAWN_DRAW:]
            if len(values) != WEIGHT_COUNT or max(map(abs, values)) > MAX_WEIGHT:
                raise InputError(f"expected {WEIGHT_COUNT} weights within {MAX_WEIGHT} of zero")
            if min(scalings) < 0 or max(scalings) > FULL_SCALE:
                raise InputError(f"a scaling weight must be from 0 to {FULL_SCALE}")

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> "Weights":
        """The shipped weights, changed by the file at `path`. Raises `InputError` for a bad one."""
        if path is None:
            return _shipped()
        file = EXAMPLES.get(str(path), Path(path))
        text = decode_text(read_bytes(file, MAX_FILE_BYTES))
        try:
            return _parse(text)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None

    @cached_property
    def packed(self) -> bytearray:
        """The weights as the kernel reads them: mg + (eg << 32), in 64 bits each."""
        return bytearray(
            array("q", [mg + (eg << 32) for mg, eg in zip(self.mg, self.eg, strict=True)])
        )


@cache
def _shipped() -> Weights:
    return _parse(SHIPPED.read_text(encoding="utf-8"))


def _parse(text: str) -> Weights:
    try:
        # Text pasted from a web page has no-break spaces. Without the newline, an error on the
        # last line has no number.
        document = tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " ") + "\n")
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None
    version = document.pop("version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise InputError(f"its version is {version!r}, and this release reads {FORMAT_VERSION}")
    match str(document.pop("base", "shipped")).lower():
        case "shipped":
            values = {"mg": list(_shipped().mg), "eg": list(_shipped().eg)}
        case "zero":
            values = {phase: [0] * WEIGHT_COUNT for phase in PHASES}
        case other:
            raise InputError(f'base must be "shipped" or "zero", not {other!r}')

    terms = {term.id: term for term in all_terms()}
    seen = set()
    for name, written in document.items():
        term = terms[_known(name, list(terms), "term")]
        if term.id in seen:
            raise InputError(f"{term.id} is given twice")
        seen.add(term.id)
        by_phase = written if isinstance(written, dict) else dict.fromkeys(PHASES, written)
        for phase, numbers in by_phase.items():
            column = values[_known(phase, list(PHASES), f"phase of {name}")]
            for entry, number in _by_entry(term, numbers).items():
                column[term.start + entry] = _checked(term, number)
    return Weights(tuple(values["mg"]), tuple(values["eg"]))


def _known(name: str, choices: list[str], kind: str) -> str:
    spelt = name.strip().lower().replace("-", "_").replace(" ", "_")
    if spelt in choices:
        return spelt
    near = get_close_matches(spelt[:60], choices, 1) or [c for c in choices if c.startswith(spelt)]
    hint = f"did you mean {near[0]}?" if near else f"the choices begin {', '.join(choices[:6])}"
    raise InputError(f"{name[:60]!r} is no {kind}: {hint}")


def _by_entry(term: Term, numbers: object) -> dict[int, object]:
    """Read one number for all entries, a list of all of them, or a mapping of some by name."""
    entries = term.entries
    if isinstance(numbers, dict):
        kind = f"entry of {term.id}"
        return {entries.index(_known(name, entries, kind)): n for name, n in numbers.items()}
    if not isinstance(numbers, list):
        return dict.fromkeys(range(len(entries)), numbers)
    if len(numbers) != len(entries):
        raise InputError(
            f"{term.id} has {len(entries)} weights a phase, and the list has {len(numbers)}."
            f" To give the phases different values, write {term.id} = {{mg = ..., eg = ...}}"
        )
    return dict(zip(file_order(term), numbers, strict=True))


def file_order(term: Term) -> list[int]:
    """Return the entries in a file's order. A piece-square table starts at a8, like a diagram."""
    return [
        entry ^ 56 if term.is_piece_square_table else entry for entry in range(len(term.entries))
    ]


def _checked(term: Term, number: object) -> int:
    lowest, highest = (0, FULL_SCALE) if term.is_scaling else (-MAX_WEIGHT, MAX_WEIGHT)
    if isinstance(number, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,9}\s*", number):
        number = int(number)
    if isinstance(number, float) and number.is_integer():
        number = int(number)
    if type(number) is int and lowest <= number <= highest:
        return number
    unit = "128ths" if term.is_scaling else "centipawns"
    raise InputError(
        f"{term.id} takes whole {unit} from {lowest} to {highest}, not {str(number)[:40]}"
    )
