"""The endpoints. A handler that returns nothing answers {"ok": true}."""

from aiohttp import web

from bot.common.clock import Clock
from bot.sandbox.faults import Faults
from bot.sandbox.routes.accounts import AccountRoutes
from bot.sandbox.routes.challenges import ChallengeRoutes
from bot.sandbox.routes.games import GameRoutes
from bot.sandbox.routes.look_ups import LookUpRoutes
from bot.sandbox.site import Site


def all_routes(site: Site, faults: Faults, clock: Clock) -> list[web.RouteDef]:
    groups = (AccountRoutes, GameRoutes, ChallengeRoutes, LookUpRoutes)
    return [route for group in groups for route in group(site, faults, clock).routes()]
