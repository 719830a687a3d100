"""The errors that the bot shows to its operator without a traceback."""


class SetupError(Exception):
    """A mistake in the config, the token or the account. The message gives the cause and fix."""


class CommandError(Exception):
    """A command failed through no mistake in it: the network is down, or the bot is not running."""
