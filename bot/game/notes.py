"""Keeps what the server cannot tell us again about each game: its strength, takebacks and scores.

Each change is also stored, so the notes outlast a restart and a correspondence game's pauses.
"""

from collections.abc import Sequence
from dataclasses import replace

from bot.game.state import Game
from bot.model.records import MoveRecord
from bot.model.reports import Choice, MovePlayed
from bot.model.strength import Strength
from bot.store.games import GameStore, Notes

REMEMBERED_GAMES = 200


class GameNotes:
    def __init__(self, store: GameStore) -> None:
        self._store = store
        self._notes = store.notes()
        self._for_rematches: dict[str, Strength] = {}
        self._greeted: set[str] = set()

    def chosen_strength(self, game_id: str) -> Strength | None:
        return self._of(game_id).chosen

    def played_strength(self, game_id: str) -> Strength | None:
        return self._of(game_id).played

    def played_engine(self, game_id: str) -> str | None:
        return self._of(game_id).engine

    def takebacks(self, game_id: str) -> int:
        return self._of(game_id).takebacks

    def our_moves(self, game: Game, next_move: Choice | None) -> list[MoveRecord]:
        ours = [move for move in self._of(game.id).moves[: len(game.moves)] if move.source]
        return [*ours, _move_record(next_move)] if next_move else ours

    def choose_strength(
        self, game_id: str, strength: Strength | None, passes_to_rematch: bool
    ) -> None:
        self._save(game_id, replace(self._of(game_id), chosen=strength))
        self._for_rematches.pop(game_id, None)
        if strength and passes_to_rematch:
            self._keep_for_rematch(game_id, strength)

    def note_greeting(self, game_id: str) -> bool:
        """Return False if an earlier session of this run has greeted the opponent."""
        is_first = game_id not in self._greeted
        self._greeted.add(game_id)
        return is_first

    def note_rematch(self, earlier_id: str, game_id: str) -> None:
        if strength := self._for_rematches.get(earlier_id):
            self._keep_for_rematch(game_id, strength)

    def note_takeback(self, game: Game) -> None:
        notes = self._of(game.id)
        self._save(game.id, replace(notes, takebacks=notes.takebacks + 1, moves=self.moves(game)))

    def note_move(self, game: Game, played: MovePlayed, strength: Strength, engine: str) -> None:
        moves, ply = list(self.moves(game)), played.ply
        ours = replace(_move_record(played.choice), think_ms=round(played.think_ms))
        moves[ply] = replace(ours, uci=moves[ply].uci, clock_ms=moves[ply].clock_ms)
        self._save(
            game.id, replace(self._of(game.id), moves=tuple(moves), played=strength, engine=engine)
        )

    def close(self, game_id: str) -> None:
        self._notes.pop(game_id, None)
        self._greeted.discard(game_id)

    def _of(self, game_id: str) -> Notes:
        return self._notes.get(game_id) or Notes(self._for_rematches.get(game_id))

    def moves(self, game: Game) -> tuple[MoveRecord, ...]:
        """Return the game's moves as they now stand, with all that is known of each."""
        noted, spelt = self._of(game.id).moves, [move.uci() for move in game.moves]
        kept = _common_length([move.uci for move in noted], spelt)
        new = range(kept, len(spelt))
        return (*noted[:kept], *(MoveRecord(spelt[ply], game.clocks_ms.get(ply)) for ply in new))

    def _save(self, game_id: str, notes: Notes) -> None:
        unchanged = _common_length(self._of(game_id).moves, notes.moves)
        self._notes[game_id] = notes
        self._store.save_notes(game_id, notes, from_ply=unchanged)

    def _keep_for_rematch(self, game_id: str, strength: Strength) -> None:
        self._for_rematches[game_id] = strength
        if len(self._for_rematches) > REMEMBERED_GAMES:
            del self._for_rematches[next(iter(self._for_rematches))]


def _move_record(choice: Choice) -> MoveRecord:
    return MoveRecord(choice.move.uci(), source=choice.source, assessment=choice.assessment)


def _common_length(one: Sequence[object], other: Sequence[object]) -> int:
    differences = (
        i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a is not b and a != b
    )
    return next(differences, min(len(one), len(other)))
