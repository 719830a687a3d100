import math
import shutil
from pathlib import Path

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.common.errors import SetupError
from bot.config import Config, load_config
from bot.config.reference import with_reference
from bot.config.starter import starter_config
from bot.config.writer import as_yaml
from engine import Network

ROOT = Path(__file__).parents[2]
TOKEN = "lip_0000000000000000test"


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8", **environment):
        path = tmp_path / "config.yml"
        path.write_bytes(text.encode(encoding))
        return load_config(path, environment)

    return load_text


def faults(load, text):
    with pytest.raises(SetupError) as raised:
        load(text)
    return [line.split("config.yml, ")[-1] for line in str(raised.value).splitlines()]


def test_the_shipped_file_is_clean_and_holds_no_token():
    loaded = load_config(ROOT / "config.yml", {})
    assert (loaded.warnings, loaded.notices, loaded.config.token.get_secret_value()) == ((), (), "")


def test_the_reference_is_the_one_that_the_model_generates():
    page = (ROOT / "docs" / "config.md").read_text()
    assert page == with_reference(page), "run `make config-reference`"
    assert "| `offer_draw_pieces` | `10` |" in page


def test_bots_are_accepted_without_a_file_and_not_by_a_files_default(load):
    assert load_config(None, {}).config.challenge.accept_bot
    assert not load("").config.challenge.accept_bot


def test_a_file_is_read_as_its_writer_meant_it(load):
    loaded = load(f"""
token: " {TOKEN} "
url: HTTP://127.0.0.1:8000/
Challenge:
  concurrency: "2"
  variants: [Standard, FROMPOSITION]
  time_controls: Blitz
  accept_bot: Yes
  max_base: .inf
  min_base:
  block_list: [No, 007, SomeBody]
  allow_list:
greeting:
""")
    config, challenge = loaded.config, loaded.config.challenge
    assert (config.token.get_secret_value(), config.url) == (TOKEN, "http://127.0.0.1:8000")
    assert (challenge.concurrency, challenge.accept_bot, challenge.max_base) == (2, True, math.inf)
    assert (challenge.variants, challenge.time_controls) == (
        ("standard", "fromPosition"),
        ("blitz",),
    )
    assert (challenge.block_list, loaded.warnings) == (("no", "007", "somebody"), ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings_and_line_ends_make_no_difference(load, encoding):
    assert load("greeting:\r\n  hello: Grüezi\r\n", encoding).config.greeting.hello == "Grüezi"


def test_no_break_spaces_are_spaces(load):
    assert load("challenge:\n\xa0\xa0concurrency:\xa03").config.challenge.concurrency == 3


def test_a_merged_value_may_be_replaced(load):
    text = "mine: &usual {concurrency: 3, max_base: 60}\nchallenge:\n  <<: *usual\n  max_base: 90"
    challenge = load(text).config.challenge
    assert (challenge.concurrency, challenge.max_base) == (3, 90)


def test_every_fault_is_reported_at_once_with_its_line_and_fix(load):
    text = """\
accept_bot: true
abort_time: soon
challenge:
  concurency: 2
  min_base: 600
  max_base: 180
  modes: [rated, ranked]
  max_base: 300
greeting: hello
url: https://lichess.org/api
move_overhead: -1
"""
    assert faults(load, text) == [
        "line 1: accept_bot: this belongs under `challenge:`; move it there",
        "line 2: abort_time: expected a number",
        "line 4: challenge.concurency: no such key; did you mean concurrency?",
        "line 5: challenge.min_base: 600 is above max_base (180); swap them",
        "line 7: challenge.modes: 'ranked' is not one of casual, rated",
        "line 8: challenge.max_base: repeats line 6; keep one of them",
        "line 9: greeting: expected indented `key: value` lines",
        "line 10: url: give only the scheme and the host, as in https://lichess.org",
        "line 11: move_overhead: it must be greater than or equal to 0",
    ]


def test_what_we_lack_is_a_warning_and_an_external_engine_one_notice(load):
    loaded = load("""\
theme: dark
matchmaking:
engine: {dir: ./bin, name: mine, uci_options: {Hash: 256, Threads: 2, Contempt: 20}}
challenge: {variants: [standard, atomic], time_controls: [ultraBullet, bullet]}
""")
    named = ("theme", "ultraBullet")
    assert [word in line for word, line in zip(named, loaded.warnings, strict=True)] == [True] * 2
    assert (len(loaded.notices), loaded.config.engine.uci_options.hash) == (1, 256)


@pytest.mark.parametrize(
    "text",
    [
        f"url: x\n\ttoken: {TOKEN}",
        f'url: x\ntoken: "{TOKEN}',
        f"url: x\ntoken: [{TOKEN}",
        f"\ntoken: *{TOKEN}",
        f"\ntoken: {TOKEN}\x01",
        f"\ntoken: {TOKEN} {TOKEN}",
        f"\ntoken: [{TOKEN}]",
        f"\nchallenge: {{modes: {TOKEN}}}",
    ],
)
def test_a_broken_line_is_named_and_the_token_is_not(load, text):
    (fault,) = faults(load, text)
    assert fault.startswith("line 2: ")
    assert TOKEN[4:] not in fault


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 5000, "nested more than"),
        ("#" * 300_000, "larger than"),
        ("a: &a [*a]", "refers to itself"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "too many values",
        ),
        ("- a list", "key: value"),
    ],
    ids=["deep", "large", "circular", "exploding", "list"],
)
def test_a_file_past_the_limits_is_refused(load, text, cause):
    assert cause in faults(load, text)[0]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"cannot read .*absent\.yml"):
        load_config(tmp_path / "absent.yml", {})


def test_the_token_comes_from_the_variable_then_its_file_then_the_config(load, tmp_path):
    (secret := tmp_path / "secret").write_text("from_file\r\n", encoding="utf-16")

    def token(**environment):
        return load("token: from_config", **environment).config.token.get_secret_value()

    assert token(LICHESS_BOT_TOKEN="from_env\n", LICHESS_BOT_TOKEN_FILE=str(secret)) == "from_env"
    assert token(LICHESS_BOT_TOKEN="", LICHESS_BOT_TOKEN_FILE=str(secret)) == "from_file"
    assert token() == "from_config"


@pytest.mark.parametrize("variable", ["LICHESS_BOT_TOKEN", "ZEITNOT_WEB_PORT"])
def test_a_bad_variable_is_named_and_not_shown(variable):
    with pytest.raises(SetupError, match=variable) as raised:
        load_config(None, {variable: "two words"})
    assert "two words" not in str(raised.value)


WORDS = ["challenge:", "url:", "token:", "variants:", "<<:", "&a", "*a", "? ", "- ", "!!x", "nan"]


@given(st.lists(st.sampled_from([*WORDS, *"\n\n  []{},:'1\t"]), max_size=14).map("".join))
def test_no_file_gives_a_traceback(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "fuzzed.yml").write_text(text)
    try:
        outcome = load_config(path, {}).config.url
    except SetupError as error:
        outcome = str(error)
    assert outcome == Config().url or ", line " in outcome


def test_the_shipped_file_is_the_one_that_init_writes():
    assert (ROOT / "config.yml").read_text() == starter_config("https://lichess.org")


def test_the_printed_settings_read_back_the_same_and_hold_no_token(load):
    config = load(f"""
token: {TOKEN}
challenge: {{block_list: [No, 007], rating_difference: 300}}
matchmaking:
  allow_matchmaking: true
  challenge_days: 2
  overrides: {{Quick: {{challenge_initial_time: 60, challenge_days: }}}}
greeting: {{hello: "{{me}}: grüezi # all"}}
engine: {{uci_options: {{Hash: 64}}, evaluation: Classical}}
""").config
    assert TOKEN not in as_yaml(config)
    assert load(as_yaml(config), LICHESS_BOT_TOKEN=TOKEN).config == config


def test_an_override_starts_from_its_section_and_an_empty_key_returns_to_its_default(load):
    overrides = load("""
matchmaking:
  allow_matchmaking: true
  challenge_initial_time: 300
  challenge_mode: rated
  delay_after_decline: fine
  overrides:
    post: {challenge_initial_time: , challenge_days: [1, 2]}
""").config.matchmaking.overrides
    post = overrides["post"]
    assert (post.clocks, post.challenge_days) == ([], (1, 2))
    assert (post.challenge_mode, post.challenge_filter) == ("rated", "fine")


def test_what_lichess_would_refuse_is_caught_with_the_nearest_valid_value(load):
    text = f"""\
matchmaking:
  allow_matchmaking: true
  challenge_initial_time: [60, 100]
  challenge_increment: 61
  challenge_days: 4
greeting:
  hello: {"ab " * 50}
"""
    initial, increment, days, hello = faults(load, text)
    assert initial.endswith("Lichess does not take 100 s; use 90 or 120")
    assert (increment[-6:], days[-10:]) == ("use 60", "use 3 or 5")
    assert hello.endswith(f"9 too many; this much fits: '{('ab ' * 47).strip()}'")


def test_a_mistake_in_a_feature_that_is_off_is_a_warning_and_its_files_are_not_opened(load):
    loaded = load("""\
matchmaking: {allow_matchmaking: false, challenge_initial_time: 100}
engine:
  uci_ponder: true
  polyglot: {enabled: false, book: {standard: missing.bin}}
  lichess_bot_tbs: {gaviota: {enabled: false, paths: [nowhere]}}
""")
    (warning,) = loaded.warnings
    assert "use 90 or 120 (harmless while this feature is off)" in warning
    assert loaded.config.engine.ponder


@pytest.mark.parametrize(
    ("section", "named"),
    [
        ("polyglot: {enabled: true, book: {standard: missing.bin}}", "missing.bin"),
        ("uci_options: {SyzygyPath: nowhere}", "nowhere"),
        ("lichess_bot_tbs: {gaviota: {enabled: true}}", "Gaviota"),
        ("online_moves: {chessdb_book: {enabled: true}}", "chessdb"),
        ("evaluation: network, weights: material-only", "plays by the network"),
    ],
)
def test_what_is_switched_on_and_cannot_be_had_is_named_in_a_warning(load, section, named):
    (warning,) = load(f"engine: {{{section}}}").warnings
    assert named in warning


@pytest.mark.parametrize(
    ("section", "plays_by"),
    [
        ("", "network"),
        ("evaluation: classical", "classical"),
        ("weights: material-only", "classical"),
    ],
)
def test_the_engine_plays_by_the_evaluation_that_the_file_implies(load, section, plays_by):
    chess_engine = load(f"engine: {{{section}}}").assets.make_engine(hash_mb=1, threads=1)
    explanation = chess_engine.explain(chess.Board("4k3/8/8/8/8/8/PP6/R3K3 w"), search=False)
    assert explanation.plays_by == plays_by
    assert (explanation.total == 700) == ("weights" in section)


@pytest.mark.parametrize("key", ["network", "weights"])
def test_an_evaluation_file_that_does_not_load_is_a_fault(load, tmp_path, key):
    (tmp_path / "mine").write_text("nonsense")
    (fault,) = faults(load, f"engine:\n  {key}: mine")
    assert fault.startswith(f"line 2: engine.{key}: ")
    assert str(tmp_path / "mine") in fault


def test_a_network_file_beside_the_config_is_used(load, tmp_path):
    shutil.copy(ROOT / "engine" / "data" / "network.nn", tmp_path / "mine.nn")
    assert load("engine: {network: mine.nn}").assets.network.checksum == Network.load().checksum


def test_a_file_with_every_key_of_lichess_bot_gets_only_the_notice():
    loaded = load_config(Path(__file__).with_name("every_key.yml"), {})
    assert (loaded.warnings, len(loaded.notices)) == ((), 1)
    easy = loaded.config.matchmaking.overrides["easy"]
    assert (easy.opponent_rating_difference, easy.challenge_days) == (None, (1, 2))


def test_matchmaking_without_a_slot_for_bots_gets_a_warning(load):
    text = "challenge: {games_reserved_for_humans: 1}\nmatchmaking: {allow_matchmaking: true}"
    (warning,) = load(text).warnings
    assert "line 2: matchmaking: games_reserved_for_humans" in warning


@pytest.mark.parametrize(
    "typed", ["Ann, Bob", "ann bob", "['@Ann,bob']", "[https://lichess.org/@/Ann/all, bob]"]
)
def test_users_are_read_however_they_are_listed(load, typed):
    assert load(f"challenge:\n  allow_list: {typed}").config.challenge.allow_list == ("ann", "bob")


@pytest.mark.parametrize("url", ["http://lichess.org", "https://www.Lichess.org/"])
def test_lichess_is_reached_by_https_however_it_is_typed(load, url):
    assert load(f"url: {url}").config.url == "https://lichess.org"


@pytest.mark.parametrize(
    "line",
    [
        'greeting: {hello: "\\U99999999"}',
        'greeting: {hello: "\\U00110000"}',
        f"matchmaking: {{allow_matchmaking: true, challenge_days: {'9' * 400}}}",
    ],
    ids=["overflow", "no such character", "days"],
)
def test_a_number_beyond_all_range_is_a_fault_with_its_line(load, line):
    (fault,) = faults(load, f"abort_time: 5\n{line}")
    assert fault.startswith("line 2: ")


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("engine: {level: 3}", "set challenge.modes to [casual]"),
        (
            "engine: {level: 3}\nchallenge: {modes: casual}\n"
            "matchmaking: {allow_matchmaking: true}",
            "set matchmaking.challenge_mode to casual",
        ),
        ("engine: {level: 3}\nchallenge: {modes: casual}", None),
        ("engine: {level: 10}", None),
        ("engine: {rating: 1500}", "set challenge.modes to [casual]"),
        ("engine: {rating: Opponent}", None),
    ],
)
def test_a_weakened_bot_that_plays_rated_games_is_warned_of_sandbagging(load, text, fix):
    warnings = [warning.partition("sandbagging; ")[2] for warning in load(text).warnings]
    assert warnings == ([fix] if fix else [])


def test_a_rating_takes_the_place_of_the_level(load):
    loaded = load("engine: {rating: '900', level: 3}\nchallenge: {modes: casual}")
    assert loaded.config.engine.rating == 900
    assert ["this is not used" in warning for warning in loaded.warnings] == [True]


@pytest.mark.parametrize("rating", ["599", "2401", "1500.5", "yes", "mine", "[1500]"])
def test_a_rating_off_the_scale_is_refused(load, rating):
    with pytest.raises(SetupError, match=r"rating.*from 600 to 2400, or `opponent`"):
        load(f"engine: {{rating: {rating}}}")


EXTERNAL = "dir: ./engines, name: mine"


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (f"engine: {{{EXTERNAL}, sfname: other}}", "sfname: Zeitnot has no such setting"),
        (f"engine: {{dir2: ./more, {EXTERNAL}}}", "dir2: Zeitnot has no such setting"),
        (f"engine: {{{EXTERNAL}, sfponder: true}}", "a setting of the external engine"),
        (f"engine: {{variants: [atomic], {EXTERNAL}}}", "a setting of the external engine"),
        (f"engine: {{{EXTERNAL}, threads: 4}}", "under `engine.uci_options:`"),
        (f"engine: {{{EXTERNAL}, uci_options: {{Threats: 1}}}}", "of the external engine"),
        ("silence_stderr: false", "a setting of an external engine"),
        ("challenge: {allow_during_games: true}", "under `matchmaking:`; move it there (harmless"),
        ("engine: {resign_score: -500}", "while this feature is off"),
        ("polyglot: {enabled: false, max_depth: 3}", "while this feature is off"),
        ("lichess_bot_tbs: {syzygy: {max_pieces: 3}}", "while this feature is off"),
        ("matchmaking: {concurrency: 2}", "while this feature is off"),
        ("greeting: {pgn_directory: games}", "at the top level"),
        ("accept_bot: false", "in effect anyway"),
        ("greeting: {enabled: true}", "no such setting"),
        ("greeting: {hello: a, hello2: b}", "no such setting"),
        ("db: games.sqlite", "no such setting"),
        ("engine: {polyglot: {max_weight: 9}}", "no such setting"),
        ("matchmaking: {allow_matchmaking: true, allow_list: [a]}", "no such setting"),
        ("challenge: {max_initial: 600}", "did you mean max_base?"),
        ("challenge: {max_days: 0, time_controls: correspondence}", "will be declined"),
    ],
)
def test_a_key_that_a_fork_added_or_that_does_no_harm_is_a_warning(load, text, warning):
    loaded = load(text)
    assert [warning in line for line in loaded.warnings] == [True]
    assert bool(loaded.notices) == (EXTERNAL in text)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("challenge: {min_time: 60}", "did you mean min_base?"),
        ("challenge: {max_time: 60}", "did you mean max_base?"),
        ("challenge: {opponent_min_rating: 9}", "did you mean min_rating?"),
        ("matchmaking: {allow_matchmaking: true, min_rating: 9}", "mean opponent_min_rating?"),
        ("matchmaking: {allow_matchmaking: true, modes: rated}", "did you mean challenge_mode?"),
        ("allow_matchmaking: true", "under `matchmaking:`; move it there"),
        ("polyglot: {enabled: true}", "under `engine:`; move it there"),
        ("block_list: ann", "under `challenge:` or under `matchmaking:`; move it there"),
        ("engine: {threads: 4}", "under `engine.uci_options:`; move it there"),
        ("engine: {uci_options: {Treads: 4}}", "did you mean threads?"),
        (f"engine: {{{EXTERNAL}, pondr: true}}", "did you mean ponder?"),
        (f"engine: {{{EXTERNAL}, challenge: {{modes: casual}}}}", "top level; move it there"),
        ("challenge: {max_days: 2, min_days: 3, time_controls: correspondence}", "swap them"),
        ("token: ${TOKEN}", "put the token in LICHESS_BOT_TOKEN"),
        ("engine:\n  level: 3\n ponder: true", "not indented like the others of its section"),
    ],
)
def test_advice_for_a_wrong_key_names_what_was_meant(load, text, fix):
    assert [fault.endswith(fix) for fault in faults(load, text)] == [True]


def test_the_habits_of_real_files_need_no_remark(load):
    text = """\
token: ${TOKEN}
challenge: {max_days: 0, min_days: 1}
engine: {online_moves: {online_egtb: {enabled: true, move_quality: good}}}
"""
    loaded = load(text, LICHESS_BOT_TOKEN=TOKEN)
    assert (loaded.warnings, loaded.config.token.get_secret_value()) == ((), TOKEN)
    assert loaded.config.engine.online_moves.online_egtb.move_quality == "suggest"


@pytest.mark.parametrize(
    "layout",
    [
        "engines: {standard: {name: mine}}\nsyzygy: {standard: {enabled: false}}",
        "engine: {name: mine, opening_books: {enabled: false}}",
    ],
)
def test_a_botli_file_is_named_as_such(load, layout):
    (fault,) = faults(load, f"{layout}\nchallenge: {{bot_modes: [rated], human_modes: [casual]}}")
    assert "is a BotLi config" in fault


def test_too_many_unknown_keys_are_refused_but_an_engines_options_do_not_count(load):
    keys = ", ".join(f"option{number}: 1" for number in range(101))
    assert "too many unknown keys" in faults(load, f"{{{keys}}}")[0]
    assert len(load(f"engine: {{uci_options: {{{keys}}}}}").notices) == 1
