"""Text from outside, made safe to show."""


def printable(text: object) -> str:
    """A name from outside must not steer the terminal."""
    if (shown := str(text)).isprintable():
        return shown
    return "".join(letter if letter.isprintable() else "?" for letter in shown)
