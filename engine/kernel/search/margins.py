"""Every number that the search is tuned by. The values are in `engine/data/margins.toml`.

Scores are in centipawns, and reductions in 1024ths of a ply.
"""

from ..board.types import Score
from ..board.variant import STANDARD, VARIANT
from ..dialect import Int, struct
from ..variants.tactics import HAS_FORCING_MOVES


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

    late_move_pruning_base: Int
    futility_base: Score
    futility_per_ply: Score
    # What a history of 16,384 adds to a quiet move's futility margin.
    futility_per_history: Score
    history_pruning_per_ply: Int
    quiet_see_per_ply: Score
    noisy_see_per_ply: Score
    # What a capture history of 16,384 adds to that margin.
    noisy_see_per_history: Score
    quiescence_futility: Score
    quiescence_victim_futility: Score
    quiescence_moves: Int
    if HAS_FORCING_MOVES:
        # The quiescence search tries the variant's forcing moves for this many plies.
        forcing_plies: Int
    if VARIANT != STANDARD:
        # After this many plies, it is content with the first move that does not lose.
        branching_plies: Int

    # In sixteenths of a centipawn.
    singular_per_ply: Int
    singular_deficit: Score
    double_extension: Score
    triple_extension: Score

    reduction_base: Int
    reduction_growth: Int
    reduction_noisy: Int
    reduction_not_improving: Int
    reduction_cut_node: Int
    reduction_pv: Int
    reduction_not_pv: Int
    reduction_tt_pv: Int
    reduction_deep_tt_pv: Int
    reduction_check: Int
    reduction_killer: Int
    reduction_noisy_tt_move: Int
    reduction_many_cutoffs: Int
    reduction_tt_fail_low: Int
    reduction_per_history: Int
    # For each centipawn by which the static eval is below alpha.
    reduction_per_deficit: Int
    reduction_extending: Int
    hindsight_reduction: Int
    search_deeper: Score
    search_shallower: Score
    # A cutoff this far above beta earns the history bonus of a ply more.
    history_bonus_lead: Score
    # A move that makes the opponent fail low earns more if it came later than this in its loop, or
    # if the score beat one of the two static evals by this much.
    fail_low_late_move: Int
    fail_low_drop: Score
    fail_low_parent_gain: Score

    # These are in points of history.
    order_check: Int
    order_escape: Int
    history_bonus_per_ply: Int
    history_penalty_per_ply: Int
    refuted_penalty_per_ply: Int
    fail_low_bonus_per_ply: Int
    fail_low_poor_history: Int
    tt_cutoff_bonus_per_ply: Int
    research_bonus_per_ply: Int
    static_eval_history_bonus: Int
    # The 256ths of that bonus that the continuation history gets too.
    static_eval_continuation_share: Int

    # The most that each correction history can add to the static eval.
    pawn_correction: Score
    non_pawn_correction: Score
    continuation_correction: Score
    minor_correction: Score
