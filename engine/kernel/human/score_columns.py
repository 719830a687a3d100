"""The columns of the table in `move_scores`.

Python reads them too, and to import the search as Python would take seconds.
"""

from typing import Final

from ..dialect import Int

ROW_MOVE: Final[Int] = 0
# The static eval after the move, as if nothing could be taken.
ROW_STATIC: Final[Int] = 1
# The scores at 1 ply, at 2, at up to 4, and at ROW_DEPTH. Each ends in quiescence.
ROW_QUIET: Final[Int] = 2
ROW_SHALLOW: Final[Int] = 3
ROW_MEDIUM: Final[Int] = 4
ROW_DEEP: Final[Int] = 5
ROW_DEPTH: Final[Int] = 6
# The best reply in the deepest search.
ROW_REPLY: Final[Int] = 7
# The score if the opponent then passed, which shows what the move threatens.
ROW_THREAT: Final[Int] = 8
# 1 if the move repeats a position of the game.
ROW_REPEATS: Final[Int] = 9
ROW_LENGTH: Final[Int] = 10
