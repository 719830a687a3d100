"""Finds out whose token this is, and whether that account can be a bot."""

from bot.client import Client, RequestError
from bot.errors import SetupError
from bot.events import Account


async def log_in(client: Client) -> Account:
    try:
        account = await client.account()
    except RequestError as error:
        raise SetupError(
            f"{client.origin} does not answer as Lichess does ({error}). Check `url`."
        ) from None
    if account.title != "BOT":
        raise SetupError(_how_to_upgrade(account, client.origin))
    return account


def _how_to_upgrade(account: Account, origin: str) -> str:
    return (
        f"{account.username} is not a bot account. If it has never played a game, this makes it"
        " one, and cannot be undone:\n"
        f'  curl -X POST {origin}/api/bot/account/upgrade -H "Authorization: Bearer YOUR_TOKEN"'
    )
