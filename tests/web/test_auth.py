"""Over real HTTP on loopback. `Auth` is only told that it listens elsewhere."""

import asyncio
import time

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from bot.common.errors import SetupError
from bot.config import load_config
from bot.config.writer import as_yaml
from bot.web.auth import SESSION_S, WRONG_SECRETS_A_MINUTE, Auth
from bot.web.pages import MAX_SOCKETS

SECRET = "sixteen letters or möre"
HERE = {"Host": "bot.example:8724", "Origin": "http://bot.example:8724"}


def ask(auth, method="GET", path="/dashboard", **options):
    async def handle(_):
        return web.Response(text="the page")

    async def run():
        app = web.Application(middlewares=[auth.check])
        app.router.add_route("*", "/{path:.*}", handle)
        async with TestClient(TestServer(app)) as client:
            url = f"http://127.0.0.1:{client.port}{path}"
            return await client.session.request(method, url, allow_redirects=False, **options)

    return asyncio.run(run())


def exposed(secret=SECRET):
    return Auth(("0.0.0.0", 8724), secret, {"/healthz"})


def log_in(auth, secret=SECRET, path="/dashboard"):
    return ask(auth, "POST", path, data={"secret": secret}, headers=HERE)


def with_cookie(auth, value):
    return ask(auth, headers={"Cookie": f"zeitnot-8724={value}"}).status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8724"}, 200),
        ({"Host": "[::1]:8724"}, 200),
        ({"Host": "127.0.0.1:8724", "Origin": "http://127.0.0.1:8724"}, 200),
        (HERE, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "localhost:8724", "Origin": "http://localhost:3000"}, 403),
        ({"Host": "localhost:8724", "Origin": "null"}, 403),
        ({"Host": "localhost:8724", "Upgrade": "websocket"}, 403),
    ],
)
def test_on_loopback_host_and_origin_must_be_our_own(headers, status):
    assert ask(Auth(("127.0.0.1", 8724), "", ()), headers=headers).status == status


def test_beyond_loopback_only_monitoring_is_open_without_a_secret():
    assert [ask(exposed(""), path=path).status for path in ("/healthz", "/")] == [200, 403]
    assert log_in(exposed(""), "").status == 403
    assert [ask(exposed(), path=path).status for path in ("/healthz", "/static/a")] == [200, 401]


def test_a_session_outlives_a_restart_but_not_its_secret_or_its_month(monkeypatch):
    cookie = log_in(exposed()).cookies["zeitnot-8724"]
    assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
    assert with_cookie(exposed(), cookie.value) == 200
    assert with_cookie(exposed("another secret altogether"), cookie.value) == 401
    assert [with_cookie(exposed(), bad) for bad in (f"9{cookie.value}", "é.", "")] == [401] * 3
    next_month = time.time() + SESSION_S + 1
    monkeypatch.setattr(time, "time", lambda: next_month)
    assert with_cookie(exposed(), cookie.value) == 401


def test_guessing_is_slowed_down():
    auth = exposed()
    assert {log_in(auth, "guess").status for _ in range(WRONG_SECRETS_A_MINUTE)} == {401}
    assert log_in(auth).status == 429


def test_the_form_leads_to_no_other_site():
    assert (
        log_in(exposed(), path="//other.example/?a=1").headers["Location"] == "/other.example/?a=1"
    )


def test_a_short_secret_is_refused_and_a_good_one_is_never_printed():
    with pytest.raises(SetupError, match="ZEITNOT_WEB_SECRET: give 16 to 256") as error:
        load_config(None, {"ZEITNOT_WEB_SECRET": "hunter2"})
    config = load_config(None, {"ZEITNOT_WEB_SECRET": SECRET}).config
    assert "hunter2" not in str(error.value)
    assert SECRET not in as_yaml(config) + repr(config)


@pytest.mark.parametrize("name", ["play", "explain", "dashboard"])
def test_each_real_socket_is_guarded_and_bounded(url, name):
    async def run():
        async with aiohttp.ClientSession(url) as session:
            page = await session.get(f"/{name}")
            assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await session.ws_connect(f"/{name}/socket", origin="http://other.example")
            sockets = [
                await session.ws_connect(f"/{name}/socket", origin=url) for _ in range(MAX_SOCKETS)
            ]
            with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
                await session.ws_connect(f"/{name}/socket", origin=url)
            for socket, nonsense in zip(
                sockets, ('{"id": 1, "ask": "reload"}', "[" * 9999), strict=False
            ):
                await socket.send_str(nonsense)
                assert all(["topic" in message.json() async for message in socket])
                assert socket.close_code == aiohttp.WSCloseCode.UNSUPPORTED_DATA

    asyncio.run(run())
