import pytest

from bot.config import Assets, ChallengeSettings, Config, LiveConfig
from bot.lichess.events import Challenge
from bot.policy.challenges import ChallengerStatus, decline_for
from bot.policy.pairings import pairing_of

BOT = {"challenger": {"id": "rival", "title": "BOT"}}
DAYS = {"speed": "correspondence", "timeControl": {"type": "correspondence", "daysPerTurn": 3}}
UNLIMITED = {"speed": "correspondence", "timeControl": {"type": "unlimited"}}
BULLET = {"speed": "bullet", "timeControl": {"type": "clock", "limit": 60, "increment": 0}}
BY_POST = {"time_controls": ["correspondence"]}


def from_position(fen):
    return {"variant": {"key": "fromPosition"}, "initialFen": fen}


@pytest.mark.parametrize(
    ("offer", "settings", "reason"),
    [
        ({}, {}, None),
        ({"challenger": None}, {}, None),
        (BOT, {}, "noBot"),
        (BOT, {"accept_bot": True}, None),
        ({}, {"accept_bot": True, "only_bot": True}, "onlyBot"),
        ({}, {"block_list": ["ANN"]}, "generic"),
        ({}, {"allow_list": ["bob"]}, "generic"),
        ({}, {"allow_list": ["Ann"]}, None),
        ({"variant": {"key": "chess960"}}, {"variants": ["standard"]}, "standard"),
        ({"variant": {"key": "horde"}}, {"variants": ["atomic", "chess960"]}, "variant"),
        ({"speed": "ultraBullet"}, {"time_controls": ["ultraBullet"]}, "tooFast"),
        ({}, {"time_controls": ["rapid"]}, "tooFast"),
        ({}, {"time_controls": ["bullet"]}, "tooSlow"),
        ({}, {"time_controls": ["bullet", "rapid"]}, "timeControl"),
        ({"speed": "glacial"}, {}, "timeControl"),
        ({}, {"min_base": 180, "max_base": 180, "min_increment": 2, "max_increment": 2}, None),
        ({}, {"min_base": 181}, "tooFast"),
        ({}, {"max_base": 179}, "tooSlow"),
        ({}, {"min_increment": 3}, "tooFast"),
        ({}, {"max_increment": 1}, "tooSlow"),
        ({}, {"min_base": 300, "max_increment": 1}, "timeControl"),
        (DAYS, BY_POST | {"max_base": 60}, None),
        (DAYS, BY_POST | {"min_days": 5}, "tooFast"),
        (UNLIMITED, BY_POST, None),
        (UNLIMITED, BY_POST | {"max_days": 14}, "tooSlow"),
        ({}, {"min_rating": 1700, "max_rating": 1700, "rating_difference": 300}, None),
        ({}, {"min_rating": 1701}, "generic"),
        ({}, {"max_rating": 1699}, "generic"),
        ({}, {"rating_difference": 299}, "generic"),
        ({"challenger": None}, {"min_rating": 2000}, None),
        (BOT, {"accept_bot": True, "games_reserved_for_humans": 1}, "noBot"),
        (BOT | BULLET, {"accept_bot": True, "bullet_requires_increment": True}, "timeControl"),
        (BULLET, {"bullet_requires_increment": True}, None),
        ({"rated": True}, {"modes": ["casual"]}, "casual"),
        ({"rated": False}, {"modes": ["rated"]}, "rated"),
        ({}, {"time_controls": ["rapid", "3 + 2"]}, None),
        ({}, {"time_controls": ["3+0", "5+3"]}, "timeControl"),
        ({}, {"time_controls": ["10+0"]}, "tooFast"),
        ({}, {"always_accept": True, "allow_list": ["bob"], "max_rating": 9, "modes": []}, None),
        ({"variant": {"key": "duck"}}, {"always_accept": True}, "variant"),
        ({"speed": "ultraBullet"}, {"always_accept": True}, "tooFast"),
        (from_position("rk5r/8/8/8/8/8/8/RK5R w KQkq - 0 1"), {}, None),
        (from_position("4k3/8/8/8/8/8/8/4RK2 w - - 0 1"), {}, "generic"),
        (from_position("P3k3/8/8/8/8/8/8/4K3 w - - 0 1"), {}, "generic"),
        (from_position("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1"), {}, "generic"),
        (from_position("<script>"), {}, "generic"),
    ],
)
def test_each_filter_declines_with_its_own_reason(offer, settings, reason):
    usual = {
        "id": "abcd1234",
        "challenger": {"id": "ann", "name": "Ann", "title": None, "rating": 1700},
        "destUser": {"id": "zeitnot", "rating": 2000},
        "speed": "blitz",
        "timeControl": {"type": "clock", "limit": 180, "increment": 2},
    }
    challenge = Challenge.model_validate(usual | offer)
    game, config = pairing_of(challenge), Config(challenge=ChallengeSettings(**settings))
    decline = decline_for(
        challenge, game, ChallengerStatus(), LiveConfig(config, Assets()).for_game(game)
    )
    assert (decline and decline.reason) == reason
