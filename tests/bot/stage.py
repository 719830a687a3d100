"""The simulated world, with the shorthands that the daemon's tests share."""

import asyncio
import random
from dataclasses import replace

import chess

from bot.engines.builtin import BuiltinEngine
from bot.model.reports import MovePlayed
from bot.sandbox import Residents, SparringPartner, Temper, Terms, User
from engine import Engine, Limits
from lab.simulation import ME, SimulatedEngine, World

ANN = User("Ann")
BLITZ = Terms(limit_s=180)
THINK_MS = 1000


class Stage(World):
    def __init__(self, clock, folder, logs):
        super().__init__(clock, folder)
        self.logs = logs
        self.reports = []
        self.listeners.append(self.reports.append)
        self.site.on_game_start.append(self._let_repetitions_stand)
        self.use_search(lambda job, usual: usual(job))

    def load(self, **settings):
        """Without the shipped book unless it is asked for, so that an opening move is searched."""
        engine = {"shipped_book": False, **settings.get("engine", {})}
        return super().load(**settings | {"engine": engine})

    def think_for_as_long_as_allowed(self):
        self.host = replace(self.host, make_engine=SimulatedEngine)

    @staticmethod
    def _let_repetitions_stand(game):
        game.claims_repetition = False

    def partner(self, user=ANN, think_s=0.2, at_random=True):
        """From now on `user` plays their new games, and if `at_random` soon loses them."""
        partner = SparringPartner(user, think_s, slip_rate=float(at_random), rng=random.Random(1))
        self.site.on_game_start.append(partner.join)

    def game(self, terms=BLITZ, color=chess.WHITE, moves="", opponent=ANN):
        """Start a game in which the bot has `color`, with `moves` already played."""
        white, black = (ME, opponent) if color else (opponent, ME)
        game = self.site.start_game(white, black, terms)
        for uci in moves.split():
            game.move(game.players[game.board.turn], uci)
        return game

    async def game_in_progress(self, terms=BLITZ, **settings):
        """Both clocks have begun, the bot has just moved, and all is quiet."""
        await self.start(**settings)
        game = self.game(terms, moves="e2e4 e7e5")
        await self.our_move(game)
        await asyncio.sleep(1.1)
        return game

    def reply(self, game, uci=None):
        """Unless `uci` is given, the opponent plays a fair move that leaves the bot a choice."""
        if uci is None:
            quiet = [move for move in game.board.legal_moves if not game.board.gives_check(move)]
            best = Engine(hash_mb=1).search(game.board, Limits(depth=2)).move
            uci = (best if best in quiet else quiet[0]).uci()
        game.move(game.players[game.board.turn], uci)

    async def our_move(self, game, within_s=120):
        """The seconds until the bot has moved."""
        assert game.is_turn_of(ME)
        ply = len(game.moves)
        return await self.until(lambda: len(game.moves) > ply, within_s)

    def feed(self, game):
        return self.site.rooms[game.id].feeds[ME]

    @property
    def event_feed(self):
        return self.site.event_feeds[ME]

    @property
    def slots_taken(self):
        return self.snapshot().slots_taken

    async def say(self, game, text, user=ANN, room="player"):
        """The lines that the bot says in reply."""
        chat = self.site.rooms[game.id].chat
        self.site.rooms[game.id].say(user, room, text)
        heard = len(chat)
        await asyncio.sleep(0.1)
        assert all((line["room"], line["username"]) == (room, ME.name) for line in chat[heard:])
        return [line["text"] for line in chat[heard:]]

    def residents(self, *names, temper=Temper.ACCEPTS, reason="generic", title="BOT", rating=1500):
        """They answer our challenges, and resign after ten seconds."""
        residents = Residents(self.site, SparringPartner(think_s=5, slip_rate=1))
        users = [residents.add(User(name, title, rating), temper, reason) for name in names]

        def resign_soon(game):
            for user in set(users) & set(game.players.values()):
                winner = not game.color_of(user)
                asyncio.get_running_loop().call_later(10, game.end, "resign", winner)

        self.site.on_game_start.append(resign_soon)
        return users

    def sent(self):
        """Our challenges that the server has made."""
        return [offer for offer in self.site.challenges.values() if offer.challenger == ME]

    def sources(self):
        return [played.choice.source for played in self.reported(MovePlayed)]

    def spy_on_searches(self):
        jobs = []

        async def noting(job, usual):
            jobs.append(job)
            return await usual(job)

        self.use_search(noting)
        return jobs

    def calls(self, route):
        return [call for call in self.sandbox.calls if call.route == route]

    def reported(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]

    def take_errors(self):
        errors = [entry for entry in self.logs if entry["log_level"] == "error"]
        self.logs[:] = [entry for entry in self.logs if entry["log_level"] != "error"]
        return errors

    def use_search(self, search):
        """`search(job, usual)` takes the place of each search, and may await `usual(job)`."""

        class Substitute(SimulatedEngine):
            async def search(self, job):
                return await search(job, self._briefly)

            async def _briefly(self, job):
                """So that the tests' times do not depend on the engine's use of its clock."""
                if job.limits.clock:
                    think_ms = min(THINK_MS, job.limits.clock.remaining_ms / 40)
                    job = replace(
                        job, limits=replace(job.limits, clock=None, move_time_ms=think_ms)
                    )
                return await super().search(job)

        self.host = replace(self.host, make_engine=Substitute)

    def script(self, *moves):
        """The bot's searches find `moves`, each as soon as it is legal."""

        async def search(job, usual):
            result = await usual(job)
            legal = {job.board.uci(move, chess960=True): move for move in job.board.legal_moves}
            pv = next(((legal[m],) for m in moves if m in legal), result.pv)
            return replace(result, lines=(replace(result.lines[0], moves=pv),))

        self.use_search(search)

    def use_engine(self, chess_engine):
        def make_engine(capacity, assets):
            builtin = BuiltinEngine(capacity, assets)
            builtin.engine = chess_engine
            return builtin

        self.host = replace(self.host, make_engine=make_engine)
