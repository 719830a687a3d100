"""`python -m bot` is `zeitnot`."""

from bot.cli import main

main()
