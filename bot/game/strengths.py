"""The strength of each game: what the opponent has asked for, or else what the settings say."""

from bot.config import LiveConfig
from bot.game.notes import GameNotes
from bot.game.settings import GameConfig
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
        if not (configured := self._adjustable(game)):
            return Strength()
        remembered = None if game.setup.rated else self._people.chosen_strength(game.opponent.id)
        strength = self._notes.chosen_strength(game.id) or remembered or configured
        return strength.in_variant(game.variant.has_usual_rules)

    def can_differ(self, game: Game) -> bool:
        return self._adjustable(game) is not None

    def choose(self, game: Game, strength: Strength | None) -> None:
        """Take the opponent's choice, for this game and later ones. None withdraws it."""
        person = game.opponent.id if game.opponent.is_person else ""
        # Without an account to remember it by, the choice goes with the game and its rematches.
        self._notes.choose_strength(game.id, strength, passes_to_rematch=not person)
        if person and strength:
            self._people.remember(person, strength)
        elif person:
            self._people.forget(person)

    def _adjustable(self, game: Game) -> Strength | None:
        """Return the configured strength, or None where the operator's own engine must play."""
        config = GameConfig(self._config, game)
        configured = configured_strength(config.current.engine, game.pairing)
        return None if config.is_external_at(configured) else configured
