"""The person's side of one game: what they may do, and what they see."""

import asyncio
from collections.abc import Callable

import chess

from bot.analysis.positions import legal_steps
from bot.common.clock import Clock
from bot.lichess.limits import MAX_CHAT_CHARACTERS
from bot.lichess.variants import VARIANTS
from bot.model.strength import Strength
from bot.play.new_game import Odds
from bot.play.scoresheet import Scoresheet
from bot.sandbox import User
from bot.sandbox.faults import Break
from bot.sandbox.feed import Feed
from bot.sandbox.room import Room
from bot.web.page_socket import Json
from engine import InputError

PERSON = User("You")
SHOWN_CHAT_LINES = 100


class LocalFeed(Feed):
    """A stream of the sandbox that calls a function, and needs no connection."""

    def __init__(self, clock: Clock, on_event: Callable[[Json], None]) -> None:
        super().__init__(clock, delay_s=0)
        self._on_event = on_event

    def send(self, event: Json) -> None:
        # The call is deferred, since a game clears its offers only after it has announced a move.
        asyncio.get_running_loop().call_soon(self._on_event, event)

    def interrupt(self, how: Break) -> None:
        """The chat goes on after the game."""


class HumanPlayer:
    """Methods raise `InputError` or the sandbox's `RefusalError`."""

    def __init__(
        self,
        room: Room,
        clock: Clock,
        strength: Strength,
        odds: Odds | None,
        on_change: Callable[[], None],
    ) -> None:
        self.game = room.game
        self._room = room
        self._color = self.game.color_of(PERSON)
        self.sheet = Scoresheet(self.game, not self._color, strength)
        self._odds = odds
        self._on_change = on_change
        self._chat: list[Json] = []
        self._notice: str | None = None
        self._has_offered_draw = False
        self._asked_takeback_at: int | None = None
        room.join(PERSON, LocalFeed(clock, self._on_event))

    def move(self, uci: str, after_plies: int) -> None:
        if after_plies != len(self.game.moves):
            raise InputError("the position has changed")
        self.game.move(PERSON, uci)
        if not self._has_offered_draw:
            self._notice = None

    def notify(self, text: str) -> None:
        """Put a notice in the chat, and beside the board until the person's next move."""
        self._notice = text
        self._note(text)

    def say(self, text: str) -> None:
        if len(text) > MAX_CHAT_CHARACTERS:
            raise InputError(f"a line of chat has at most {MAX_CHAT_CHARACTERS} characters")
        lines = len(self._room.chat)
        self._room.say(PERSON, "player", text)
        if len(self._room.chat) == lines:
            raise InputError("like Lichess, the chat drops a line with a link")

    def offer_draw(self) -> None:
        """Offer a draw, or accept the bot's offer."""
        self.game.answer_draw(PERSON, yes=True)
        if self._color in self.game.draw_offers and not self._has_offered_draw:
            self._has_offered_draw = True
            self.notify("Draw offer sent")
        elif not self.game.is_over:
            raise InputError("a draw can be offered once in ten moves")

    def ask_takeback(self) -> None:
        self.game.answer_takeback(PERSON, yes=True)
        if self._color not in self.game.takeback_offers:
            raise InputError("there is no move to take back")
        self._asked_takeback_at = len(self.game.moves)

    def view(self) -> Json:
        game, running = self.game, self.game.clock.running
        variant = VARIANTS[game.terms.variant]
        clocks = {
            chess.COLOR_NAMES[color]: round(game.clock.left_s(color) * 1000)
            for color in chess.COLORS
        }
        return {
            "id": game.id,
            "color": chess.COLOR_NAMES[self._color],
            "level": self.sheet.strength.level,
            "rating": self.sheet.strength.rating,
            "odds": self._odds,
            "variant": game.terms.variant,
            "variant_name": variant.name,
            "can_explain": variant.has_usual_rules,
            "limit_s": game.terms.limit_s,
            "increment_s": game.terms.increment_s,
            "steps": self.sheet.steps,
            "legal": legal_steps(game.board) if game.is_turn_of(PERSON) else [],
            "clocks": None if game.terms.limit_s is None else clocks,
            "running": None if running is None else chess.COLOR_NAMES[running],
            "is_abortable": game.is_abortable,
            "bot_offers_draw": not game.is_over and (not self._color) in game.draw_offers,
            "result": self.sheet.result,
            "ending": self.sheet.ending() if game.is_over else None,
            "notice": None if game.is_over else self._notice,
            "chat": self._chat,
        }

    def _on_event(self, event: Json) -> None:
        if event["type"] == "chatLine" and event["room"] == "player":
            self._note(event["text"], event["username"])
        if not self.game.is_over:
            self._note_answers()
        self._on_change()

    def _note_answers(self) -> None:
        game = self.game
        if self._has_offered_draw and self._color not in game.draw_offers:
            self._has_offered_draw = False
            self.notify("Draw offer declined")
        if self._asked_takeback_at is not None and self._color not in game.takeback_offers:
            is_granted = len(game.moves) < self._asked_takeback_at
            self._asked_takeback_at = None
            self.notify("Takeback accepted" if is_granted else "Takeback declined")

    def _note(self, text: str, speaker: str | None = None) -> None:
        number = self._chat[-1]["number"] + 1 if self._chat else 0
        self._chat.append({"number": number, "speaker": speaker, "text": text})
        del self._chat[:-SHOWN_CHAT_LINES]
