"""The real server's time limits, shortened."""

import asyncio
import socket
from pathlib import Path

import aiohttp
import pytest
from pydantic import SecretStr

from bot.common.clock import Clock
from bot.config import Config, WebSettings
from bot.daemon import Daemon, Host
from bot.web.app import MAX_CONNECTIONS, serving
from bot.web.daemon_link import DaemonLink
from bot.web.metrics import Metrics
from bot.web.server import url_of
from lab.simulation.world import TWO_CORES

LIMIT_S = 0.3
FORM = b"POST / HTTP/1.1\r\nHost: a\r\nOrigin: http://a\r\nContent-Length: 4000\r\n"
FORM += b"Content-Type: application/x-www-form-urlencoded\r\n\r\n"


@pytest.fixture(autouse=True)
def short_limit(monkeypatch):
    monkeypatch.setattr("bot.web.app.CONNECTION_TIMEOUT_S", LIMIT_S)


def with_server(scenario, secret=""):
    async def run():
        config = Config(web=WebSettings(secret=SecretStr(secret)))
        link = DaemonLink(Daemon(config, Host(Clock(), TWO_CORES, Path())), TWO_CORES)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            async with serving(listener, link, Metrics()), asyncio.timeout(10):
                return await scenario(listener)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("sent", "trickle", "answer"),
    [
        (b"", b"", b""),
        (b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n", b"", b"HTTP/1.1 503"),
        (b"GET /healthz HTTP/1.1\r\nSlow: ", b"a", b""),
        (FORM, b"a", b""),
    ],
    ids=["silent", "kept alive", "slow headers", "slow body"],
)
def test_an_idle_or_slow_connection_is_closed(sent, trickle, answer, caplog):
    async def scenario(listener):
        began_at = Clock().now()
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        writer.write(sent)
        reading = asyncio.create_task(reader.read())
        while not (await asyncio.wait([reading], timeout=0.07))[0]:
            writer.write(trickle)
        writer.close()
        return b"" if reading.exception() else reading.result(), Clock().now() - began_at

    received, waited_s = with_server(scenario, secret="sixteen letters or more")
    assert (received[:12], waited_s >= LIMIT_S) == (answer, True)
    assert caplog.messages == []


def test_a_connection_is_kept_alive_only_while_there_are_few(monkeypatch):
    monkeypatch.setattr("bot.web.app.CONNECTION_TIMEOUT_S", 60)

    async def scenario(listener):
        answers, writers = [], []
        for _ in range(MAX_CONNECTIONS // 2):
            reader, writer = await asyncio.open_connection(*listener.getsockname())
            writers.append(writer)
            writer.write(b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n")
            answers.append(await reader.readuntil(b"not logged in yet\n"))
        assert await reader.read() == b""
        for writer in writers:
            writer.close()
        return [b"Connection: close" in answer for answer in answers]

    closed = with_server(scenario)
    assert (closed[0], closed[-1]) == (False, True)


def test_an_open_page_outlasts_the_limit():
    async def scenario(listener):
        async with aiohttp.ClientSession(url := url_of(listener)) as session:
            page = await session.ws_connect("/explain/socket", origin=url)
            await asyncio.sleep(2 * LIMIT_S)
            await page.send_json({"id": 7, "ask": "rest"})
            return [await page.receive_json() for _ in range(2)]

    assert {"id": 7, "answer": None} in with_server(scenario)
