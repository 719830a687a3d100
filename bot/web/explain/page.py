"""What the Explain page asks, and who answers it."""

from typing import Literal

from pydantic import Base64Bytes, Field, TypeAdapter

from bot.web.explain.analyst import Analyst
from bot.web.pages import Page
from bot.web.visit import Json, Question, Visit

MOST_MOVES_OF_A_PIECE = 27


class Read(Question):
    """A FEN, a PGN, or moves from a FEN."""

    ask: Literal["read"]
    fen: str | None = None
    pgn: str | None = None


class Decode(Question):
    """The text of a file, whatever its encoding."""

    ask: Literal["decode"]
    file: Base64Bytes


class AboutPosition(Question):
    fen: str
    # From `fen`, in UCI notation. They tell what would repeat, and what the last one changed.
    moves: str


class Consult(AboutPosition):
    ask: Literal["rows", "score", "lines"]


class Preview(AboutPosition):
    ask: Literal["preview"]
    candidates: list[str] = Field(max_length=MOST_MOVES_OF_A_PIECE)


class Rest(Question):
    """Ends the lines."""

    ask: Literal["rest"]


class ExplainVisit(Visit[Read | Decode | Consult | Preview | Rest]):
    questions = TypeAdapter(Read | Decode | Consult | Preview | Rest)

    def __init__(self, analyst: Analyst) -> None:
        super().__init__()
        self._analyst = analyst

    async def answer(self, question: Read | Decode | Consult | Preview | Rest) -> Json | None:
        match question:
            case Read(fen=fen, pgn=pgn):
                return await self._analyst.ask("read", fen, pgn)
            case Decode(file=file):
                return await self._analyst.ask("decode", file)
            case Preview(fen=fen, moves=moves, candidates=candidates):
                return await self._analyst.ask("preview", fen, moves, candidates)
            case Consult(ask="rows", fen=fen, moves=moves):
                return await self._analyst.ask("rows", fen, moves)
            case Consult(ask="score", fen=fen, moves=moves):
                return await self._analyst.score(fen, moves)
            case Consult(ask="lines", fen=fen, moves=moves):
                self.follow("lines", self._analyst.lines(fen, moves))
            case Rest():
                self.drop("lines")
        return None


def explain_page(analyst: Analyst) -> Page:
    return Page("explain", lambda: ExplainVisit(analyst))
