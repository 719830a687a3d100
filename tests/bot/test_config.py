import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config import Config, load_config
from bot.config.reference import with_reference
from bot.errors import SetupError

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
    named = ("theme", "ultraBullet", "atomic")
    assert [word in line for word, line in zip(named, loaded.warnings, strict=True)] == [True] * 3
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
