"""The Explain page's requests, which the analysis worker answers."""

from typing import Literal

from pydantic import Base64Bytes, Field, TypeAdapter

from bot.analysis.client import AnalysisClient
from bot.web.page_socket import Json, PageRequest, PageSocket
from bot.web.pages import Page

MOST_MOVES_OF_A_PIECE = 27
MOST_TAGS = 10


class Read(PageRequest):
    """Read a FEN, a PGN, or moves from a FEN."""

    ask: Literal["read"]
    fen: str | None = None
    pgn: str | None = None


class Decode(PageRequest):
    """Return the text of a file, whatever its encoding."""

    ask: Literal["decode"]
    file: Base64Bytes


class AboutPosition(PageRequest):
    fen: str
    # These are in UCI notation, from `fen`. They show what would repeat, and what the last one
    # changed.
    moves: str


class Analyse(AboutPosition):
    ask: Literal["rows", "lines", "judge"]


class ReviewGame(AboutPosition):
    ask: Literal["review"]
    # The players' ratings are read from these.
    tags: dict[str, str] = Field(max_length=MOST_TAGS)


class Preview(AboutPosition):
    ask: Literal["preview"]
    candidates: list[str] = Field(max_length=MOST_MOVES_OF_A_PIECE)


class StopLines(PageRequest):
    """Stop the search for the best lines."""

    ask: Literal["rest"]


Request = Read | Decode | Analyse | ReviewGame | Preview | StopLines


class ExplainSocket(PageSocket[Request]):
    requests = TypeAdapter(Request)

    def __init__(self, analysis: AnalysisClient) -> None:
        super().__init__()
        self._analysis = analysis

    async def answer(self, request: Request) -> Json | None:
        match request:
            case Read(fen=fen, pgn=pgn):
                return await self._analysis.ask("read", fen, pgn)
            case Decode(file=file):
                return await self._analysis.ask("decode", file)
            case Preview(fen=fen, moves=moves, candidates=candidates):
                return await self._analysis.ask("preview", fen, moves, candidates)
            case Analyse(ask="rows", fen=fen, moves=moves):
                return await self._analysis.ask("rows", fen, moves)
            case Analyse(ask="judge", fen=fen, moves=moves):
                return await self._analysis.judge_last_move(fen, moves)
            case ReviewGame(fen=fen, moves=moves, tags=tags):
                self.subscribe("review", self._analysis.review(fen, moves, tags))
            case Analyse(ask="lines", fen=fen, moves=moves):
                self.subscribe("lines", self._analysis.lines(fen, moves))
            case StopLines():
                self.unsubscribe("lines")
        return None


def explain_page(analysis: AnalysisClient) -> Page:
    return Page("explain", lambda: ExplainSocket(analysis))
