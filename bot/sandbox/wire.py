"""The JSON that Lichess sends."""

import chess

from bot.sandbox.game import Game
from bot.sandbox.model import Challenge, Json, Terms, User
from bot.sandbox.rules import BOARDS, starting_board

_STATUS_IDS = {
    "started": 20,
    "aborted": 25,
    "mate": 30,
    "resign": 31,
    "stalemate": 32,
    "timeout": 33,
    "draw": 34,
    "outoftime": 35,
    "cheat": 36,
    "noStart": 37,
    "unknownFinish": 38,
    "insufficientMaterialClaim": 39,
    "variantEnd": 60,
}


def account(user: User) -> Json:
    speeds = ("bullet", "blitz", "rapid", "classical", "correspondence")
    perfs: Json = {
        perf: {"games": 100, "rating": user.rating} for perf in (*speeds, "chess960", *BOARDS)
    }
    for perf in user.unplayed:
        del perfs[perf]
        if perf in speeds:
            perfs[perf] = {"games": 0, "rating": 2000 if user.is_bot else 1500, "prov": True}
    title = {"title": user.title} if user.title else {}
    return {"id": user.id, "username": user.name, "perfs": perfs, **title}


def challenge(offer: Challenge) -> Json:
    terms = offer.terms
    fields: Json = {
        "id": offer.id,
        "status": offer.status,
        "challenger": _player(offer.challenger) or None,
        "destUser": _player(offer.challenged),
        "variant": {"key": terms.variant},
        "rated": terms.rated,
        "speed": terms.speed,
        "timeControl": _time_control(terms),
        "color": offer.color,
        "finalColor": offer.color,
    }
    if terms.fen:
        fields["initialFen"] = terms.fen
    elif terms.variant in ("horde", "racingKings"):
        fields["initialFen"] = starting_board(terms).fen()
    if offer.rematch_of:
        fields["rematchOf"] = offer.rematch_of
    if offer.decline_reason:
        fields["declineReason"] = "The challenge was declined."
        fields["declineReasonKey"] = offer.decline_reason.lower()
    return fields


def challenge_event(offer: Challenge) -> Json:
    if offer.status == "created":
        return {"type": "challenge", "challenge": challenge(offer), "compat": _compat(offer.terms)}
    return {"type": f"challenge{offer.status.title()}", "challenge": challenge(offer)}


def game_event(game: Game, user: User) -> Json:
    return {"type": "gameFinish" if game.is_over else "gameStart", "game": summary(game, user)}


def summary(game: Game, user: User) -> Json:
    color, terms = game.color_of(user), game.terms
    fields: Json = {
        "gameId": game.id,
        "fullId": f"{game.id}{chess.COLOR_NAMES[color][:4]}",
        "id": game.id,
        "color": chess.COLOR_NAMES[color],
        "fen": game.board.fen(),
        "lastMove": game.moves[-1] if game.moves else "",
        "source": "arena" if terms.arena else "api" if terms.by_organiser else "friend",
        "status": {"id": _STATUS_IDS[game.status], "name": game.status},
        "variant": {"key": terms.variant},
        "speed": terms.speed,
        "perf": terms.speed,
        "rated": terms.rated,
        "hasMoved": len(game.moves) >= (2 if game.board.turn == color else 1),
        "isMyTurn": game.is_turn_of(user),
        "opponent": _opponent(game.players[not color]),
        "compat": _compat(terms),
    }
    if terms.limit_s is not None or terms.days:
        fields["secondsLeft"] = int(game.clock.left_s(color))
    return fields | _winner(game) | _arena(terms) | _rating_change(game, color)


def export(game: Game) -> Json:
    players = {
        chess.COLOR_NAMES[color]: {"user": _player(user), **_rating_change(game, color)}
        for color, user in game.players.items()
    }
    fields = {"id": game.id, "createdAt": int(game.created_at * 1000), "status": game.status}
    return fields | {"players": players} | _winner(game)


def game_full(game: Game) -> Json:
    terms = game.terms
    fields: Json = {
        "type": "gameFull",
        "id": game.id,
        "variant": {"key": terms.variant},
        "speed": terms.speed,
        "perf": {"name": terms.speed.title()},
        "rated": terms.rated,
        "createdAt": int(game.created_at * 1000),
        "white": _player(game.players[chess.WHITE]),
        "black": _player(game.players[chess.BLACK]),
        "initialFen": terms.fen or "startpos",
        "state": game_state(game),
    }
    if terms.limit_s is not None:
        fields["clock"] = {"initial": terms.limit_s * 1000, "increment": terms.increment_s * 1000}
    elif terms.days:
        fields["daysPerTurn"] = terms.days
    return fields | _arena(terms)


def game_state(game: Game) -> Json:
    fields: Json = {"type": "gameState", "moves": " ".join(game.moves), "status": game.status}
    for color, side in ((chess.WHITE, "w"), (chess.BLACK, "b")):
        fields[f"{side}time"] = round(game.clock.left_s(color) * 1000)
        fields[f"{side}inc"] = game.terms.increment_s * 1000
        if color in game.draw_offers:
            fields[f"{side}draw"] = True
        if color in game.takeback_offers:
            fields[f"{side}takeback"] = True
    return fields | _winner(game)


def _winner(game: Game) -> Json:
    return {} if game.winner is None else {"winner": chess.COLOR_NAMES[game.winner]}


def _arena(terms: Terms) -> Json:
    return {"tournamentId": terms.arena} if terms.arena else {}


def _rating_change(game: Game, color: chess.Color) -> Json:
    """The change follows Elo's formula. The stand-in's ratings themselves never move."""
    if not game.terms.rated or game.status in ("started", "aborted"):
        return {}
    gap = game.players[not color].rating - game.players[color].rating
    score = 0.5 if game.winner is None else float(game.winner == color)
    return {"ratingDiff": round(12 * (score - 1 / (1 + 10 ** (gap / 400))))}


def _compat(terms: Terms) -> Json:
    return {"bot": terms.suits_bots, "board": True}


def _time_control(terms: Terms) -> Json:
    if terms.limit_s is not None:
        return {"type": "clock", "limit": terms.limit_s, "increment": terms.increment_s}
    if terms.days:
        return {"type": "correspondence", "daysPerTurn": terms.days}
    return {"type": "unlimited"}


def _player(user: User) -> Json:
    if user.name:
        return {"id": user.id, "name": user.name, "title": user.title, "rating": user.rating}
    return {"aiLevel": user.ai_level} if user.ai_level else {}


def _opponent(user: User) -> Json:
    if user.ai_level:
        return {"id": None, "username": f"Stockfish level {user.ai_level}", "ai": user.ai_level}
    return {"id": user.id or None, "username": user.name or "Anonymous", "rating": user.rating}
