"""Lichess speaks TLS, so the ways of cutting and keeping connections must hold there too."""

import asyncio
import socket
import ssl
import threading
from contextlib import closing

import pytest
import trustme

from bot.client import Client, RequestError, StreamOptions
from bot.common.clock import Clock
from bot.common.tasks import Scope
from bot.sandbox import Break, Sandbox
from lab.simulation import ME


@pytest.fixture
def with_tls(tmp_path, monkeypatch, logs):
    def run(scenario, certified="127.0.0.1", trusted=True):
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(certified).configure_cert(context)
        (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        clock = Clock()

        async def main():
            async with Sandbox(clock, tls=context) as sandbox:
                token = sandbox.site.issue_token(ME)
                with closing(Client(sandbox.url, token, clock, lambda _: None)) as client:
                    await scenario(sandbox, client)
                while sandbox.peers:
                    await asyncio.sleep(0.01)
                return sandbox.calls

        return clock.run(main())

    return run


def test_requests_share_a_connection(with_tls):
    async def twice(sandbox, client):
        await client.account()
        await client.ongoing_games()

    first, second = with_tls(twice)
    assert first.peer == second.peer


def test_a_silent_stream_is_cut_and_opened_again(with_tls):
    async def two_openings(sandbox, client):
        opened, scope = asyncio.Queue(), Scope()
        stream = client.event_stream()

        async def go_silent():
            await opened.get()
            sandbox.site.event_feeds[ME].interrupt(Break.SILENCE)
            await asyncio.sleep(0.05)
            stream.reopen()
            await opened.get()

        terms = StreamOptions(
            print, lambda: 60, lambda: 60, asyncio.sleep, lambda: opened.put_nowait(None)
        )
        scope.spawn(stream.follow(terms))
        await scope.run(go_silent())

    assert [call.route for call in with_tls(two_openings)] == ["events", "events"]


@pytest.mark.parametrize("flaw", [{"trusted": False}, {"certified": "elsewhere.example"}])
def test_the_token_is_not_sent_to_a_server_with_a_bad_certificate(with_tls, flaw):
    async def refused(sandbox, client):
        with pytest.raises(RequestError, match=r"(?i)certificate"):
            await client.ongoing_games()

    assert not with_tls(refused, **flaw)


def test_a_silent_address_is_passed_over_and_then_avoided(with_tls, monkeypatch):
    """The certificate is for the host's name, which must be checked whichever address answers."""
    resolve, connect, silent_tries = socket.getaddrinfo, socket.socket.connect, []

    def two_addresses(host, *args, **options):
        hosts = ["127.0.0.2", "127.0.0.1"] if host == "localhost" else [host]
        return [entry for each in hosts for entry in resolve(each, *args, **options)]

    def first_is_silent(self, address):
        if address[0] == "127.0.0.2":
            silent_tries.append(self.gettimeout())
            raise TimeoutError
        connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", two_addresses)
    monkeypatch.setattr(socket.socket, "connect", first_is_silent)

    async def two_clients(sandbox, _):
        url, token = sandbox.url.replace("127.0.0.1", "localhost"), sandbox.site.issue_token(ME)
        for _ in range(2):
            with closing(Client(url, token, Clock(), print)) as client:
                await client.account()

    assert len(with_tls(two_clients, certified="localhost")) == 2
    assert silent_tries == [1.0]


def test_a_slow_handshake_is_not_taken_for_a_silent_address(with_tls, monkeypatch):
    resolve, handshake = socket.getaddrinfo, ssl.SSLSocket.do_handshake

    def second_refuses(host, *args, **options):
        hosts = ["127.0.0.1", "127.0.0.2"] if host == "localhost" else [host]
        return [entry for each in hosts for entry in resolve(each, *args, **options)]

    def takes_two_seconds(self):
        if self.gettimeout() < 2:
            raise TimeoutError
        handshake(self)

    monkeypatch.setattr(socket, "getaddrinfo", second_refuses)
    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", takes_two_seconds)

    async def by_name(sandbox, _):
        url, token = sandbox.url.replace("127.0.0.1", "localhost"), sandbox.site.issue_token(ME)
        with closing(Client(url, token, Clock(), print)) as client:
            await client.ongoing_games()

    assert len(with_tls(by_name, certified="localhost")) == 1


def test_a_request_that_is_cancelled_while_it_connects_is_never_sent(with_tls, monkeypatch):
    connect, is_connecting, may_go_on = socket.socket.connect, threading.Event(), threading.Event()

    def slowly(self, address):
        is_connecting.set()
        may_go_on.wait()
        connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", slowly)

    async def cancelled(sandbox, client):
        request = asyncio.create_task(client.account())
        await asyncio.to_thread(is_connecting.wait)
        request.cancel()
        await asyncio.wait([request])
        may_go_on.set()
        await asyncio.sleep(0.3)

    assert not with_tls(cancelled)
