"""The one error that the bot shows to its operator without a traceback."""


class SetupError(Exception):
    """A mistake in the config, the token or the account. The message gives the cause and fix."""
