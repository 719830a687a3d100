"""Values as text for people."""


def printable(text: object) -> str:
    """Replace control characters, so that text from outside cannot steer a terminal."""
    if (shown := str(text)).isprintable():
        return shown
    return "".join(letter if letter.isprintable() else "?" for letter in shown)


def clock_text(initial_s: float | None, increment_s: float | None, days: int | None) -> str:
    """Write 3+2 or 0.5+0 as players do, but 20s+1 where the time is no quarter of a minute."""
    if initial_s is not None:
        initial = f"{initial_s:g}s" if initial_s % 15 else f"{initial_s / 60:g}"
        return f"{initial}+{increment_s or 0:g}"
    return f"{days} day{'s' * (days > 1)}" if days else "unlimited"


def duration(seconds: float) -> str:
    for unit_s, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * unit_s:
            return f"{seconds / unit_s:.0f} {unit}"
    return f"{max(0, seconds):.0f} s"
