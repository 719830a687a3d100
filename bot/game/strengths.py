"""The strength of each game: what the opponent has asked for, or else what the settings say."""

from bot.config import LiveConfig
from bot.game.notes import GameNotes
from bot.game.state import Game
from bot.model.strength import Strength
from bot.policy.strength import configured_strength
from bot.store.people import PeopleStore


class Strengths:
    def __init__(self, notes: GameNotes, people: PeopleStore, config: LiveConfig) -> None:
        self._notes = notes
        self._people = people
        self._config = config

    def of(self, game: Game) -> Strength:
        is_rated, opponent = game.setup.rated, game.opponent
        remembered = None if is_rated else self._people.chosen_strength(opponent.id)
        configured = configured_strength(self._config.current.engine, opponent, is_rated)
        return self._notes.chosen_strength(game.id) or remembered or configured

    def choose(self, game: Game, strength: Strength | None) -> None:
        """Take the opponent's choice, for this game and later ones. None withdraws it."""
        person = game.opponent.id if game.opponent.is_person else ""
        # Without an account to remember it by, the choice goes with the game and its rematches.
        self._notes.choose_strength(game.id, strength, passes_to_rematch=not person)
        if person and strength:
            self._people.remember(person, strength)
        elif person:
            self._people.forget(person)
