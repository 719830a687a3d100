"""What the pages share: one frame around their HTML, their files, and a socket each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from aiohttp import web

from bot.web.page_socket import PageSocket

HTML = Path(__file__).parent / "html"
STATIC = Path(__file__).parent / "static"
MAX_SOCKETS = 32


@dataclass(frozen=True)
class Page:
    """`name` is also that of its path, its HTML, its style sheet and its folder of scripts."""

    name: str
    make_socket: Callable[[], PageSocket[Any]]
    downloads: Sequence[web.RouteDef] = ()


def read_html(name: str) -> str:
    return (HTML / f"{name}.html").read_text(encoding="utf-8")


def pgn_download(text: str, game_id: str) -> web.Response:
    headers = {"Content-Disposition": f'attachment; filename="zeitnot-{game_id}.pgn"'}
    return web.Response(text=text, content_type="application/x-chess-pgn", headers=headers)


def page_routes(pages: Sequence[Page], home: Page) -> list[web.AbstractRouteDef]:
    async def lead_home(_: web.Request) -> web.Response:
        raise web.HTTPFound(f"/{home.name}")

    routes = [route for page in pages for route in _routes_of(page, _framed(page, pages))]
    return [web.get("/", lead_home), web.static("/static", STATIC), *routes]


def _routes_of(page: Page, html: str) -> list[web.RouteDef]:
    sockets = 0

    async def show(_: web.Request) -> web.Response:
        return web.Response(text=html, content_type="text/html")

    async def connect(request: web.Request) -> web.StreamResponse:
        nonlocal sockets
        if sockets >= MAX_SOCKETS:
            raise web.HTTPServiceUnavailable(text=f"This page is open {MAX_SOCKETS} times already.")
        sockets += 1
        try:
            return await page.make_socket().serve(request)
        finally:
            sockets -= 1

    path = f"/{page.name}"
    return [web.get(path, show), web.get(f"{path}/socket", connect), *page.downloads]


def _framed(page: Page, pages: Sequence[Page]) -> str:
    def link_to(other: Page) -> str:
        current = ' aria-current="page"' if other is page else ""
        return f'<a href="/{other.name}"{current}>{other.name.title()}</a>'

    main = Template(read_html(page.name)).substitute(stepper=read_html("stepper"))
    return Template(read_html("frame")).substitute(
        name=page.name, title=page.name.title(), links="".join(map(link_to, pages)), main=main
    )
