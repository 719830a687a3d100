"""How rules and an external engine's keys are read."""

import os
import shutil
import sys
from itertools import product

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from bot.common.errors import SetupError
from bot.config import LiveConfig, Pairing, load_config
from bot.config.conditions import Conditions, example_games
from bot.config.writer import as_yaml
from bot.policy.strength import configured_strength
from engine.eval.network import SHIPPED_NETWORK


@pytest.fixture
def load(tmp_path):
    (program := tmp_path / "mine").write_text("#!/bin/sh\n")
    program.chmod(0o755)

    def load_text(text):
        (path := tmp_path / "config.yml").write_text(text)
        return load_config(path, {})

    return load_text


def faults(load, text):
    with pytest.raises(SetupError) as raised:
        load(text)
    return [line.split("config.yml, ")[-1] for line in str(raised.value).splitlines()]


def warnings(load, text):
    return [line.split("config.yml, ")[-1] for line in load(text).warnings]


def for_game(loaded, **game):
    return LiveConfig(loaded.config, loaded.assets).for_game(Pairing(**game))


RULES = """\
challenge: {accept_bot: true, max_base: 600, modes: casual}
greeting: {hello: Hello}
engine:
  draw_or_resign: {resign_enabled: true, resign_score: -900}
rules:
  - when: {opponent: bot}
    challenge: {modes: [rated], time_controls: [blitz, 3+2]}
    engine: {draw_or_resign: {resign_moves: 9}}
  - name: friends
    when: {name: "Ann, @Bob"}
    challenge: {modes: [casual, rated], max_base: }
    greeting: {hello: Hi}
  - when: {opponent: human, mode: casual}
    engine: {rating: opponent}
"""


def test_a_rule_changes_only_its_keys_and_later_rules_win(load):
    loaded = load(RULES)
    assert loaded.warnings == ()
    plain = for_game(loaded, mode="rated")
    assert (plain.config, plain.rules) == (loaded.config, ())
    bot = for_game(loaded, opponent="bot").config
    assert (bot.challenge.modes, bot.challenge.max_base) == (("rated",), 600)
    resigning = bot.engine.draw_or_resign
    assert (resigning.resign_enabled, resigning.resign_score, resigning.resign_moves) == (
        True,
        -900,
        9,
    )
    friend = for_game(loaded, opponent="bot", name="bob")
    challenge = friend.config.challenge
    assert (challenge.modes, challenge.time_controls) == (("casual", "rated"), ("blitz", "3+2"))
    assert (challenge.max_base, friend.config.greeting.hello) == (float("inf"), "Hi")
    assert friend.rule_behind("challenge", "modes") == "rule 2 (friends)"
    assert friend.rule_behind("challenge", "time_controls") == "rule 1"
    assert friend.rule_behind("challenge", "min_base") is None


@pytest.mark.parametrize(
    ("when", "holds", "fails"),
    [
        ("opponent: BOT", {"opponent": "bot"}, {}),
        ("name: [Ann]", {"name": "ann"}, {"name": None}),
        ("min_rating: 2000", {"rating": 2000}, {"rating": 1999}),
        ("max_rating: 2000", {"rating": 2000}, {"rating": None}),
        ("speed: [Bullet, rapid]", {"speed": "rapid"}, {"speed": "blitz"}),
        ("speed: ½+0", {"speed": "bullet", "clock": "0.5+0"}, {"speed": "bullet", "clock": "1+0"}),
        ("variant: frompOSITION", {"variant": "fromPosition"}, {}),
        ("color: black", {"color": "black"}, {}),
        ("mode: rated, arena: yes", {"mode": "rated", "arena": True}, {"mode": "rated"}),
        ("arena: false", {}, {"arena": True}),
    ],
)
def test_each_condition(load, when, holds, fails):
    loaded = load(f"rules: [{{when: {{{when}}}, greeting: {{hello: Hi}}}}]")
    assert (for_game(loaded, **holds).rules, for_game(loaded, **fails).rules) == ((0,), ())


def test_faults_in_rules_are_reported_with_their_lines(load):
    text = """\
challenge: {min_base: 300}
rules:
  - when: {colour: white, clock: 3+2, phase: moon}
    chalenge: {modes: rated}
    greeting: {hello: Hi}
  - when:
      name:
      speed: 3+99
    challenge: {concurrency: 2, max_base: 60}
    engine:
      level: 11
      external: true
"""
    assert faults(load, text) == [
        "line 3: rules.1.when.clock: no such key here; did you mean speed?",
        "line 3: rules.1.when.colour: no such key; did you mean color?",
        "line 3: rules.1.when.phase: no such key; use opponent, name, min_rating, max_rating,"
        " speed, variant, color, mode, arena",
        "line 4: rules.1.chalenge: no such key; did you mean challenge?",
        "line 7: rules.2.when.name: without a value the rule would hold for every game; give one,"
        " or remove this",
        "line 8: rules.2.when.speed: Lichess does not take 99 s of increment; use 60",
        "line 9: rules.2.challenge.concurrency: this holds for all games, so a rule cannot"
        " change it",
        "line 9: rules.2.challenge.min_base: 300 is above max_base (60); swap them",
        "line 11: rules.2.engine.level: it must be less than or equal to 10",
        "line 12: rules.2.engine.external: give the engine's file as `name`, and its folder"
        " as `dir`",
    ]


@pytest.mark.parametrize("when", ["when:\n    name: ann", "when: {}", "when: {name: {}}"])
def test_a_slip_cannot_make_a_rule_hold_for_everybody(load, when):
    (fault,) = faults(load, f"rules:\n  - {when}\n    challenge: {{always_accept: true}}")
    assert "would hold for every game" in fault


def test_a_rule_for_every_game_is_printed_so_that_it_reads_back(load):
    config = load("rules: {greeting: {hello: Hi}}").config
    assert load(as_yaml(config)).config.rules == config.rules


def test_weakening_under_the_other_protocols_options_is_named(load):
    keys = "protocol: xboard, uci_options: {Hash: 8, Skill Level: 1}"
    (warning,) = warnings(load, f"engine: {{external: true, name: mine, {keys}}}")
    assert "Skill Level does not apply since `protocol: xboard` takes xboard_options" in warning


def test_only_combinations_that_a_game_can_get_are_checked(load):
    rules = """\
rules:
  - {when: {speed: %s}, challenge: {min_increment: 5}}
  - {when: {speed: rapid}, challenge: {max_increment: 2}}
"""
    assert load(rules % "blitz").warnings == ()
    (fault,) = faults(load, rules % "10+5")
    assert fault.startswith("line 2: rules.1.challenge.min_increment: 5 is above")


CONDITIONS = st.fixed_dictionaries(
    {},
    optional={
        "opponent": st.sampled_from(["human", "bot"]),
        "name": st.lists(st.sampled_from("ab"), max_size=2),
        "min_rating": st.integers(0, 2),
        "max_rating": st.integers(1, 3),
        "speed": st.lists(st.sampled_from(["blitz", "3+2", "rapid"]), max_size=2),
        "mode": st.sampled_from(["casual", "rated"]),
    },
).map(lambda keys: Conditions(**keys))
PACES = [("blitz", "3+2"), ("blitz", "5+0"), ("rapid", "10+0"), ("bullet", "1+0")]
GAMES = [
    Pairing(opponent, name, rating, *pace, mode=mode)
    for opponent, name, rating, pace, mode in product(
        ("human", "bot"), (None, "a", "b"), (None, *range(5)), PACES, ("casual", "rated")
    )
]


@given(st.lists(CONDITIONS, max_size=4))
def test_the_examples_have_each_combination_once(conditions):
    def combinations(games):
        return [tuple(each.hold_for(game) for each in conditions) for game in games]

    assert sorted(combinations(example_games(conditions))) == sorted(set(combinations(GAMES)))


def test_too_many_rules_or_combinations_are_refused(load):
    def rules(whens):
        return yaml.safe_dump(
            {"rules": [{"when": when, "engine": {"ponder": True}} for when in whens]}
        )

    assert "more than 100" in faults(load, rules([{"arena": True} for _ in range(101)]))[0]
    crossed = [
        {key: value} for n in range(40) for key, value in (("name", f"u{n}"), ("min_rating", n))
    ]
    assert "more than 1000 combinations" in faults(load, rules(crossed))[0]


def test_each_game_gets_the_files_of_its_own_rules(load, tmp_path):
    shutil.copy(SHIPPED_NETWORK, tmp_path / "own.nn")
    loaded = load("""\
engine: {dir: ., name: mine, uci_options: {Contempt: 9, Style: wild}}
rules:
  - {when: {opponent: bot}, engine: {external: true}}
  - {when: {mode: rated}, engine: {network: own.nn, uci_options: {contempt: , Hash: 8}}}
""")
    assert (loaded.notices, for_game(loaded).assets.program) == ((), None)
    casual, rated = (for_game(loaded, opponent="bot", mode=m).assets for m in ("casual", "rated"))
    assert dict(casual.program.options) == {"Contempt": "9", "Style": "wild"}
    assert (dict(rated.program.options), bool(rated.network)) == (
        {"Hash": "8", "Style": "wild"},
        True,
    )
    assert loaded.assets.programs == [casual.program, rated.program]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("rules: {when: {mode: casual}, engine: {level: 3}}", None),
        ("\nrules: {when: {opponent: human}, engine: {level: 3}}", "line 2: rules.1.engine"),
        ("rules: {when: {opponent: human}, engine: {level: 3}, challenge: {modes: casual}}", None),
        ("engine: {level: 3}\nrules: {when: {mode: rated}, engine: {level: 10}}", None),
        ("engine: {level: 3}\nrules: {when: {opponent: bot}, engine: {ponder: true}}", "line "),
    ],
)
def test_sandbagging_is_warned_of_only_where_a_rated_game_can_be_weakened(load, text, line):
    found = warnings(load, text)
    assert [each.startswith(line) and "sandbagging" in each for each in found] == [True] * bool(
        line
    )


def test_the_printed_settings_read_back_with_the_same_meaning(load):
    external = "  external: true\n  name: mine\n  uci_options: {Style: wild, Threads: 2}\n"
    first = load(RULES.replace("engine:\n", f"engine:\n{external}", 1))
    second = load(as_yaml(first.config))
    assert as_yaml(second.config) == as_yaml(first.config)
    assert (second.config.rules, second.assets.programs) == (
        first.config.rules,
        first.assets.programs,
    )
    assert not second.config.engine.uses_shipped_book


def test_without_the_switch_an_engines_keys_do_nothing_and_the_notice_gives_the_line(load):
    loaded = load("""\
engine:
  dir: [a, b]
  name: absent
  name: again
  protocol: homemade
  engine_options: text
  xboard_options: 3
  uci_options: {Contempt: 1, Contempt: 2}
""")
    (notice,) = loaded.notices
    assert "add the line `external: true` under `engine:`" in notice
    assert (loaded.warnings, loaded.config, loaded.assets.program) == ((), load("").config, None)


def test_lichess_bots_keys_make_the_command(load, tmp_path):
    (tmp_path / "tables").mkdir()
    program = load(f"""\
engine:
  external: true
  dir: ./
  name: mine
  protocol: XBoard
  working_dir: tables
  interpreter: {sys.executable}
  interpreter_options: -u
  engine_options: {{cpuct: 3.1, fast: }}
  uci_options: {{Hash: 9}}
  xboard_options: {{cores: "4", egtpath: {{syzygy: /tb}}, go_commands: {{depth: 5}}}}
""").assets.program
    assert (program.file, program.working_dir) == (tmp_path / "mine", tmp_path / "tables")
    assert (program.interpreter, program.arguments) == (
        (sys.executable, "-u"),
        ("--cpuct=3.1", "--fast"),
    )
    assert dict(program.options) == {"cores": "4", "egtpath syzygy": "/tb"}


def test_without_a_folder_the_name_is_looked_for_in_the_path(load):
    assert os.fspath(
        load("engine: {external: true, name: sh}").assets.program.file
    ) == shutil.which("sh")


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ("name: absent", "engine.name: there is no file"),
        ("name: config.yml", "config.yml lacks its run bit; set it with `chmod +x`"),
        ("name: mine, interpreter: absent", "engine.interpreter: there is no file"),
        ("name: mine, working_dir: absent", "engine.working_dir: there is no folder"),
        ("name: mine, protocol: homemade", "docs/engines.md shows `python`"),
        ("name: mine, protocl: uci", "did you mean protocol?"),
        ("name: mine, go_commands: {depth: 1}", "under `engine.uci_options:`"),
        ('name: "a\\0b"', "there is no file"),
    ],
)
def test_what_would_keep_the_engine_from_starting_is_a_fault(load, keys, fault):
    assert [fault in each for each in faults(load, f"engine: {{external: true, {keys}}}")] == [True]


@pytest.mark.parametrize(
    ("keys", "strength", "warning"),
    [
        ("uci_options: {UCI_LimitStrength: true, UCI_Elo: 1350}", "1350", None),
        ("uci_options: {UCI_LimitStrength: true, UCI_Elo: 2800}", "2400", "nearest is 2400"),
        ("uci_options: {UCI_Elo: 1350}", "full strength", "UCI_Elo does not apply"),
        ("uci_options: {UCI_LimitStrength: true}", "full strength", "UCI_LimitStrength does not"),
        ("uci_options: {Level: 9}", "level 9", None),
        ("uci_options: {Level: 15}", "full strength", "Level does not apply"),
        ("uci_options: {Level: 3}, rating: 900", "900", "Level does not apply"),
        ("uci_options: {Skill Level: 3}", "full strength", "Skill Level does not apply"),
        ("uci_options: {go_commands: {depth: deep}}", "full strength", "depth is ignored"),
        (
            "xboard_options: {go_commands: {depth: 1}}",
            "full strength",
            "go_commands does not apply",
        ),
    ],
)
def test_an_option_that_weakens_applies_to_the_built_in_engine_or_is_named(
    load, keys, strength, warning
):
    loaded = load(f"challenge: {{modes: casual}}\nengine: {{{keys}}}")
    assert str(configured_strength(loaded.config.engine, Pairing())) == strength
    assert [warning in each for each in loaded.warnings] == [True] * bool(warning)
