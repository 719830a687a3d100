"""Reads the rules, and checks the settings that each combination of them gives a game."""

from collections.abc import Iterator
from dataclasses import replace

from bot.config.assets import AssetOpener, Assets
from bot.config.challenge import QUEUE_KEYS
from bot.config.conditions import Conditions, Pairing, example_games
from bot.config.document import Block, Entry
from bot.config.model import Config
from bot.config.reader import Finding, Reader
from bot.config.rules import PARTS, Rule
from bot.config.section import KeyPath, OnFinding, Section, subsections

MAX_RULES = 100


def read_rules(reader: Reader) -> tuple[Rule, ...]:
    """Call this once the rest of the file is read."""
    if not (entry := reader.set_aside.get(("rules",))) or not entry.value:
        return ()
    # One rule may stand where the list goes, as any single value may.
    items = entry.value if isinstance(entry.value, list) else [entry.value]
    blocks = [item for item in items if isinstance(item, Block)]
    fault = reader.add(reader.faults)
    if len(blocks) < len(items):
        fault(("rules",), "expected a list, in which each rule begins with `- when:`")
    elif len(blocks) > MAX_RULES:
        fault(("rules",), f"there are more than {MAX_RULES}")
    else:
        return tuple(_read_rule(reader, block, index) for index, block in enumerate(blocks))
    return ()


def _path_of(index: int) -> KeyPath:
    return "rules", str(index + 1)


def _read_rule(reader: Reader, block: Block, index: int) -> Rule:
    path, fault = _path_of(index), reader.add(reader.faults)
    reader.lines[path] = block.entries[0].line if block.entries else reader.lines["rules",]
    rule = reader.read(Rule, block, path)
    changes = {
        part: reader.read_changes(
            subsections(Config)[part], reader.block_of(entry, path), (*path, part)
        )
        for part in PARTS
        if (entry := reader.set_aside.get((*path, part)))
    }
    for key in changes.get("challenge", {}).keys() & QUEUE_KEYS:
        fault((*path, "challenge", key), "this holds for all games, so a rule cannot change it")
    for keys, empty in _empty_conditions(block):
        message = "without a value the rule would hold for every game; give one, or remove this"
        reader.faults.append(Finding(empty.line, (*path, *keys), empty.key, message))
    if not any(changes.values()):
        reader.add(reader.warnings)(path, "this rule sets nothing")
    return rule.model_copy(update=changes)


def _empty_conditions(rule: Block) -> Iterator[tuple[KeyPath, Entry]]:
    """A slip of indentation can empty `when` itself, since `name` is also a key of the rule."""
    empty = (None, "", Block())
    for when in (entry for entry in rule.entries if entry.key.casefold() == "when"):
        if when.value in empty:
            yield (), when
        elif isinstance(when.value, Block):
            yield from ((("when",), entry) for entry in when.value.entries if entry.value in empty)


def check_combinations(reader: Reader, config: Config) -> Assets:
    """Add the findings of every combination of rules, and open the files that each needs."""
    opener, found = AssetOpener(reader.folder), _NewFindings(reader)
    assets = opener.open(config.engine, *found.reporters(()))
    by_rules = {}
    for part in PARTS:
        _remark_on(getattr(config, part), (part,), found.note_known, found.note_known)
        for rules in _combinations(config, part):
            settings, reporters = config.with_rules(rules), found.reporters(rules)
            _remark_on(getattr(settings, part), (part,), *reporters)
            if part == "engine":
                by_rules[rules] = opener.open(settings.engine, *reporters)
    _warn_of_sandbagging(config, found)
    return replace(assets, by_rules=by_rules)


def _combinations(config: Config, part: str) -> list[tuple[int, ...]]:
    """Return each set of the rules that change `part` which some game can get, smallest first."""
    conditions = [rule.when for rule in config.rules if getattr(rule, part)]
    every = (config.changing(part, config.rules_for(game)) for game in example_games(conditions))
    return sorted(filter(None, every), key=len)


def _remark_on(section: Section, path: KeyPath, fault: OnFinding, warn: OnFinding) -> None:
    if not section.is_on:
        return
    for report, remarks in ((fault, section.conflicts()), (warn, section.caveats())):
        for key, message in remarks:
            report((*path, key), message)
    for key in subsections(type(section)):
        _remark_on(getattr(section, key), (*path, key), fault, warn)


class _NewFindings:
    """Reports each finding once, in the last rule that bears on it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._known: set[tuple[KeyPath, str]] = set()

    def note_known(self, keys: KeyPath, message: str) -> None:
        self._known.add((keys, message))

    def reporters(self, rules: tuple[int, ...]) -> tuple[OnFinding, OnFinding]:
        """Return the functions for a fault and for a warning."""
        return self._adding_to(self._reader.faults, rules), self._adding_to(
            self._reader.warnings, rules
        )

    def _adding_to(self, findings: list[Finding], rules: tuple[int, ...]) -> OnFinding:
        def add(keys: KeyPath, message: str) -> None:
            if (keys, message) not in self._known:
                self.note_known(keys, message)
                self._reader.add(findings)(self._place(keys, rules), message)

        return add

    def _place(self, keys: KeyPath, rules: tuple[int, ...]) -> KeyPath:
        for length in range(len(keys), 0, -1):
            for index in reversed(rules):
                if (*_path_of(index), *keys[:length]) in self._reader.lines:
                    return *_path_of(index), *keys[: length + 1]
        return keys


def _warn_of_sandbagging(config: Config, found: _NewFindings) -> None:
    """Each strength is named once, with every way in which a game at it can be rated."""
    bearing = [
        rule.when
        for rule in config.rules
        if rule.engine or {"modes", "always_accept"} & rule.challenge.keys()
    ]
    games = example_games([*bearing, Conditions(mode="rated"), Conditions(opponent="bot")])
    warned = set()
    for game in sorted(games, key=lambda game: game.opponent != "bot"):
        settings = config.with_rules(rules := config.rules_for(game))
        weakening, fixes = settings.engine.weakening, list(_ways_to_rated(settings, game))
        if weakening and fixes and weakening not in warned:
            warned.add(weakening)
            _, warn = found.reporters(config.changing("engine", rules))
            warn(
                ("engine",),
                f"at {weakening} the bot will lose some rated games quickly, and Lichess warns and"
                f" reports that as sandbagging; set {' and '.join(fixes)}",
            )


def _ways_to_rated(config: Config, game: Pairing) -> Iterator[str]:
    """Yield the change of a setting that would close each way to this game, if it is rated."""
    if game.mode != "rated":
        return
    if config.challenge.always_accept:
        yield "challenge.always_accept only for casual games"
    elif "rated" in config.challenge.modes:
        yield "challenge.modes to [casual]"
    matchmaking = config.matchmaking
    modes = {terms.challenge_mode for terms in (matchmaking, *matchmaking.overrides.values())}
    if matchmaking.is_on and game.opponent == "bot" and modes != {"casual"}:
        yield "matchmaking.challenge_mode to casual"
