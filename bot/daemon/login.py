"""Finds out whose token this is, and whether that account can be a bot."""

from bot.client import Client, RequestError
from bot.errors import SetupError
from bot.events import Account


async def log_in(client: Client) -> Account:
    """Waits for the network for as long as it takes."""
    try:
        account = await client.log_in()
    except RequestError as error:
        raise not_lichess(client, error) from None
    require_bot(account)
    return account


def not_lichess(client: Client, error: RequestError) -> SetupError:
    return SetupError(f"{client.origin} does not answer as Lichess does ({error}). Check `url`.")


def require_bot(account: Account) -> None:
    if not account.is_bot:
        raise SetupError(
            f"{account.username} is not a bot account. If it has never played a game,"
            " `zeitnot init` can upgrade it."
        )
