"""Every number that the search is tuned by. The values are in `engine/data/margins.toml`.

Scores are in centipawns, and reductions in 1024ths of a ply.
"""

from ..board.types import Score
from ..dialect import Int, struct


@struct
class Margins:
    tempo: Score
    aspiration_window: Score

    reverse_futility_per_ply: Score
    reverse_futility_improving: Score
    razoring_per_ply: Score
    null_move_base: Score
    null_move_per_ply: Score
    null_move_lead_per_ply: Score
    probcut: Score

    late_moves_base: Int
    futility_base: Score
    futility_per_ply: Score
    history_pruning_per_ply: Int
    quiet_exchange_per_ply: Score
    noisy_exchange_per_ply: Score
    quiescence_futility: Score

    # In sixteenths of a centipawn.
    singular_per_ply: Int
    double_extension: Score

    reduction_base: Int
    reduction_growth: Int
    reduction_noisy: Int
    reduction_not_improving: Int
    reduction_cut_node: Int
    reduction_was_pv: Int
    reduction_check: Int
    reduction_killer: Int
    reduction_noisy_table_move: Int
    reduction_easy_replies: Int
    reduction_per_history: Int
    search_deeper: Score

    bonus_per_ply: Int
    penalty_per_ply: Int
    parent_bonus_per_ply: Int
    evaluation_bonus: Int
    # The most that each kind of correction can add.
    pawn_correction: Score
    officer_correction: Score
    move_correction: Score
