"""`zeitnot init` and `zeitnot check`."""

import re
import stat
import subprocess
from contextlib import ExitStack

import pytest
import yaml
from aiohttp import web

from bot.config import load_config
from bot.sandbox import Fault, Terms, User
from lab.benchmarking.rig import ZEITNOT
from tests.bot.stage import ANN

NEW = User("Fresh")


def is_bot(rig):
    return rig.site.users[NEW.id].is_bot


@pytest.fixture
def init(stage, command):
    return lambda *options, **inputs: command(
        "init", "--url", stage.sandbox.url, *options, **inputs
    )


@pytest.mark.parametrize(("answer", "is_upgraded"), [("fresh", True), ("y", False), ("", False)])
async def test_on_a_terminal_the_upgrade_needs_the_accounts_name(stage, init, answer, is_upgraded):
    ran = await init(typed=f"{stage.site.issue_token(NEW)}\n{answer}\n\n")
    assert re.search(r"(?s)/signup.*token/create.*CANNOT BE UNDONE.*takebacks off.*Type", ran.out)
    assert (ran.status, is_bot(stage)) == (0 if is_upgraded else 2, is_upgraded)
    assert stage.config.exists() == is_upgraded


@pytest.mark.parametrize(
    ("options", "answers", "rating"),
    [
        ((), "what?\nPeople\n", "opponent"),
        ((), "s\n", None),
        ((), "\n", None),
        (("--for", "people"), "", "opponent"),
    ],
)
async def test_it_asks_whether_the_bot_is_for_people(stage, init, options, answers, rating):
    ran = await init("--upgrade", *options, typed=f"{stage.site.issue_token(NEW)}\n{answers}")
    assert (ran.status, "for people or for strength?" in ran.out) == (0, not options)
    loaded = load_config(stage.config, {})
    assert (loaded.config.engine.rating, loaded.warnings) == (rating, ())
    again = await init("--for", "people", piped="")
    assert (again.status, "is never changed" in again.err) == (2, True)


async def test_without_a_terminal_it_needs_the_flag_and_keeps_the_token_private(stage, init):
    token = stage.site.issue_token(NEW)
    refused = await init(piped=f"{token}\nFresh\n")
    assert (refused.status, is_bot(stage), "--upgrade" in refused.err) == (2, False, True)
    ran = await init("--upgrade", piped=f" {token}\r\n")
    assert (ran.status, is_bot(stage)) == (0, True)
    assert re.search(r"(?s)CANNOT BE UNDONE.*now a bot", ran.out)
    assert token not in ran.out + ran.err + stage.config.read_text()
    assert stat.S_IMODE((stage.folder / "config.token").stat().st_mode) == 0o600
    config = load_config(stage.config, {}).config
    assert (config.url, config.token.get_secret_value()) == (stage.sandbox.url, token)


async def test_an_account_that_has_played_is_told_why_it_cannot_be_upgraded(stage, init):
    stage.site.start_game(NEW, ANN, Terms())
    ran = await init("--upgrade", piped=stage.site.issue_token(NEW))
    assert (ran.status, stage.config.exists()) == (2, False)
    assert re.search("Fresh has played games.*Make a new account", ran.err)


@pytest.mark.parametrize(
    ("token", "message"),
    [
        (lambda site: "", "no token was given"),
        (lambda site: "lip_wrong", "wrong or revoked"),
        (lambda site: "lip_two words", "only letters, digits"),
        (lambda site: site.issue_token(NEW, ("challenge:read",)), "lacks the scope bot:play"),
    ],
)
async def test_a_bad_token_is_told_and_nothing_is_written(stage, init, token, message):
    ran = await init("--upgrade", piped=token(stage.site))
    assert (ran.status, message in ran.err, list(stage.folder.iterdir())) == (2, True, [])


async def test_a_config_that_exists_is_kept_and_its_saved_token_can_be_replaced(stage, init):
    stage.configure(abort_time=7)
    before = stage.config.read_text()
    (saved := stage.folder / "config.token").write_text("lip_revoked")
    assert (await init(piped=stage.token)).status == 0
    assert (await init()).status == 0
    assert (stage.config.read_text(), saved.read_text()) == (before, stage.token + "\n")


async def test_a_stale_token_in_the_config_is_pointed_out(stage, init, monkeypatch):
    stage.configure(token="xxxxxxxxxxxxxxxxxxxxxx")
    ran = await init()
    assert (ran.status, "`token` line out of config.yml" in ran.err) == (2, True)
    monkeypatch.setenv("LICHESS_BOT_TOKEN", stage.token)
    ran = await init()
    assert (ran.status, "config.yml has another `token`" in ran.err) == (0, True)


async def test_the_command_that_init_advises_can_be_pasted(stage, init):
    ran = await init("--config", "my bot.yml", piped=stage.token)
    assert ("`zeitnot run --config 'my bot.yml'`" in ran.out, ran.err) == (True, "")


@pytest.mark.parametrize("status", [400, 502])
@pytest.mark.parametrize("padding", [0, 175])
async def test_a_servers_words_neither_show_the_token_nor_steer_the_terminal(
    stage, command, monkeypatch, status, padding
):
    async def quote_the_header(fault, request):
        words = f"\x1b[2J{'.' * padding}{request.headers['Authorization']}"
        return web.json_response({"error": words}, status=status)

    monkeypatch.setattr("bot.sandbox.server.answer_with", quote_the_header)
    stage.configure(token=stage.token)
    stage.sandbox.faults.plan("account", Fault.HTML_502)
    ran = await command("check")
    assert re.search(r"\?\[2J\.*Bearer \(the token\)", ran.err)


async def test_a_config_for_another_server_is_not_taken_over(stage, init):
    stage.config.write_text("url: http://127.0.0.1:1")
    ran = await init(piped=stage.token)
    assert (ran.status, "--config" in ran.err, list(stage.sandbox.calls)) == (2, True, [])


async def test_check_prints_the_settings_and_tries_the_token_unless_offline(stage, command):
    stage.configure(token=stage.token, theme="dark", challenge={"concurrency": "3"})
    offline = await command("check", "--offline")
    assert (offline.status, list(stage.sandbox.calls)) == (0, [])
    assert yaml.safe_load(offline.out)["challenge"]["concurrency"] == 3
    assert re.match("warning: .*theme", offline.err)
    online = await command("check")
    assert (online.status, "Zeitnot can play" in online.out) == (0, True)
    assert stage.token not in offline.out + online.out
    stage.sandbox.faults.plan("account", Fault.HTML_502)
    assert (await command("check")).status == 1
    stage.site.tokens.clear()
    assert (await command("check")).status == 2


@pytest.mark.parametrize(
    ("name", "status", "remarks"),
    [
        ("as-typed", 0, []),
        ("other-bridge", 0, ["external engine", "theme", "ultraBullet"]),
        ("four-mistakes", 2, ["concurrency", "max_base", "`challenge:`", "90 or 120"]),
    ],
)
def test_the_example_files_are_read_as_their_comments_say(
    zeitnot, outside_data, name, status, remarks
):
    ran = zeitnot("check", "--offline", "--config", outside_data(f"../configs/{name}.yml"))
    lines = ran.err.splitlines()
    assert (ran.status, len(lines)) == (status, len(remarks))
    assert all(remark in ran.err for remark in remarks)


async def test_check_prints_a_greeting_that_the_locale_cannot(stage):
    stage.configure(greeting={"hello": "Grüezi"})
    environment = stage.environment | {"PYTHONIOENCODING": "ascii"}
    command = [*ZEITNOT, "check", "--offline", "--config", stage.config]
    assert b"hello: Gr\\xfcezi" in subprocess.check_output(command, env=environment)


async def test_the_readmes_way_leads_from_a_new_account_to_a_game(stage):
    """Real processes, and nothing but what they print."""
    with ExitStack() as running:

        def start(*arguments, **pipes):
            options = {"cwd": stage.folder, "env": stage.environment, "text": True, **pipes}
            process = running.enter_context(subprocess.Popen([*ZEITNOT, *arguments], **options))
            running.callback(process.kill)
            return process

        sandbox = start("sandbox", "--new-account", stdout=subprocess.PIPE)
        advice, _, token = (sandbox.stdout.readline() for _ in range(3))
        arguments = re.search(r"`zeitnot (init --url http://127\.0\.0\.1:.*)`", advice)[1].split()
        init = start(*arguments, "--upgrade", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        advice = init.communicate(token.removeprefix("token: "))[0]
        arguments = re.search(r"`zeitnot (run --config sandbox\.yml)`", advice)[1].split()
        log = start(*arguments, stderr=subprocess.PIPE).stderr
        assert any('"event": "move"' in line for line in log)
