"""What Lichess answers to a look-up, as types. Its moves may still be illegal."""

from pydantic import AliasChoices, AliasPath, Field

from bot.lichess.events import Id, Message, TimeControl


class SaidLine(Message):
    user: str = ""
    text: str = ""


class PlayerChat(Message):
    lines: list[SaidLine]


class CloudLine(Message):
    """Scores are from White's side."""

    moves: str
    cp: int | None = Field(default=None, gt=-(10**6), lt=10**6)
    mate: int | None = Field(default=None, gt=-1000, lt=1000)


class CloudEvaluation(Message):
    depth: int = Field(ge=0, lt=1000)
    knodes: int = 0
    pvs: list[CloudLine]


class ExplorerMove(Message):
    uci: str
    white: int = Field(ge=0)
    draws: int = Field(ge=0)
    black: int = Field(ge=0)

    @property
    def games(self) -> int:
        return self.white + self.draws + self.black


class ExplorerPosition(Message):
    moves: list[ExplorerMove]


class TablebaseMove(Message):
    uci: str
    category: str  # for the side that moves next


class TablebasePosition(Message):
    category: str
    moves: list[TablebaseMove]  # best first


class ArenaDetails(Message):
    variant: str = Field(
        "standard", validation_alias=AliasChoices(AliasPath("variant", "key"), "variant")
    )
    clock: TimeControl = Field(default_factory=TimeControl)
    rated: bool = True
    seconds_to_start: float = Field(default=0, ge=0, allow_inf_nan=False)
    seconds_to_finish: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    is_finished: bool = False


class ListedGame(Message):
    id: Id
    created_at_ms: float = Field(validation_alias="createdAt", allow_inf_nan=False)


class ExportedPlayer(Message):
    rating_diff: int | None = None


class GameExport(Message):
    players: dict[str, ExportedPlayer]
