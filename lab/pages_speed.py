"""`python -m lab.pages_speed`: how soon Explain's rows follow a move, and what its search costs."""

import asyncio
import re
import statistics
from typing import Annotated

import aiohttp
import chess
import typer
from playwright.sync_api import Page

import engine
from bot.sandbox import Terms, User
from lab.benchmarking.browser import centre_of, chromium, find_chromium, zeitnot_play
from lab.benchmarking.figures import Figure
from lab.benchmarking.rig import Rig, run_on_a_rig
from lab.errors import LabError, run_command
from lab.simulation import ME

ROWS_TARGET_MS = 50
# After this pause the search of the last position is under way, as it would be for a person.
PAUSE_MS = 400
# A quick player holds a piece for about this long.
HOLD_MS = 200
MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/8/3P4/2N2N2/PP2BPPP/R1BQ1RK1 w - - 0 10"

# It times from the press that makes the move to the end of the first frame with the new rows.
STOPWATCH = """() => {
  let pressedAt;
  window.waits = [];
  addEventListener("mousedown", (event) => { pressedAt = event.timeStamp; }, true);
  const painted = new MessageChannel();
  painted.port1.onmessage = () => waits.push(performance.now() - pressedAt);
  const rows = document.getElementById("evaluation");
  let shown = rows.dataset.fen;
  const changed = () => {
    if (rows.dataset.fen !== shown) requestAnimationFrame(() => painted.port2.postMessage(null));
    shown = rows.dataset.fen;
  };
  new MutationObserver(changed).observe(rows, { attributeFilter: ["data-fen"] });
}"""


def a_game(plies: int) -> list[chess.Move]:
    """Return the moves of a game, up to its first promotion, which would take a third press."""
    board, player = chess.Board(), engine.Engine(hash_mb=1)
    while board.ply() < plies and not board.is_game_over():
        if (move := player.search(board, engine.Limits(depth=5)).move).promotion:
            break
        board.push(move)
    return board.move_stack


def time_the_rows(page: Page, url: str, plies: int, hold_ms: int) -> list[float]:
    page.goto(f"{url}/explain")
    page.wait_for_selector("#lines li")
    page.evaluate(STOPWATCH)
    for played, move in enumerate(a_game(plies), 1):
        page.wait_for_timeout(PAUSE_MS)
        origin, target = (centre_of(page, square) for square in (move.uci()[:2], move.uci()[2:]))
        page.mouse.click(*origin)
        page.wait_for_timeout(hold_ms)
        page.mouse.click(*target)
        page.wait_for_function("(count) => waits.length === count", arg=played)
    return list(page.evaluate("waits"))


def spread(waits: list[float]) -> str:
    high = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    return f"{len(waits)} moves, 95th percentile {high:.0f}, worst {max(waits):.0f}"


async def bots_speed(rig: Rig) -> float:
    """Return the bot's nodes a second over the first move of a new game."""
    offer = rig.site.challenge(
        User("Ann"), ME, Terms(600, variant="fromPosition", fen=MIDDLEGAME), "black"
    )
    await rig.until(lambda: offer.id in rig.site.rooms and rig.site.rooms[offer.id].game.moves)
    await asyncio.sleep(0.1)
    rig.site.rooms[offer.id].game.abort()
    found = re.search(r"^zeitnot_nodes_per_second (\S+)", (await rig.get("/metrics"))[1], re.M)
    assert found
    return float(found[1])


async def cost_to_a_game(rig: Rig, rounds: int = 7) -> list[Figure]:
    await rig.start()
    await rig.get("/healthz")
    url, shares = rig.logged("serving")[0]["url"], []
    async with aiohttp.ClientSession(url) as session:
        for _ in range(rounds):
            alone = await bots_speed(rig)
            async with session.ws_connect("/explain/socket", origin=url) as socket:
                await socket.send_json({"id": 1, "ask": "lines", "fen": MIDDLEGAME, "moves": ""})
                while "depth" not in (await socket.receive_json()).get("update", {}):
                    pass
                shares.append(100 * (1 - await bots_speed(rig) / alone))
    detail = f"{rounds} pairs of searches, from {min(shares):.1f} to {max(shares):.1f}"
    return [Figure("a game's speed lost to Explain", statistics.median(shares), 5, "%", detail)]


def main(plies: Annotated[int, typer.Option(min=4)] = 80) -> None:
    """Measure the pages against their targets. Exits with 1 if one is missed."""
    if not (path := find_chromium()):
        raise LabError("Chromium is not on the PATH. Install it, or name it in CHROMIUM.")
    with zeitnot_play() as playing, chromium(path) as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        waits = time_the_rows(page, playing.url, plies, HOLD_MS)
        hasty = time_the_rows(page, playing.url, plies // 2, hold_ms=0)
    typical_ms = statistics.median(waits)
    figures = [Figure("rows after a move", typical_ms, ROWS_TARGET_MS, "ms", spread(waits))]
    figures += run_on_a_rig(cost_to_a_game)
    print(*figures, sep="\n")
    print(
        f"rows with no time to fetch them ahead: {statistics.median(hasty):.0f} ms, {spread(hasty)}"
    )
    raise typer.Exit(0 if all(figure.is_met for figure in figures) else 1)


if __name__ == "__main__":
    run_command(main)
