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
    history_pruning_per_ply: Int
    quiet_see_per_ply: Score
    noisy_see_per_ply: Score
    quiescence_futility: Score
    if HAS_FORCING_MOVES:
        # The quiescence search tries the variant's forcing moves for this many plies.
        forcing_plies: Int
    if VARIANT != STANDARD:
        # After this many plies, it is content with the first move that does not lose.
        branching_plies: Int

    # In sixteenths of a centipawn.
    singular_per_ply: Int
    double_extension: Score

    reduction_base: Int
    reduction_growth: Int
    reduction_noisy: Int
    reduction_not_improving: Int
    reduction_cut_node: Int
    reduction_tt_pv: Int
    reduction_check: Int
    reduction_killer: Int
    reduction_noisy_tt_move: Int
    reduction_many_cutoffs: Int
    reduction_per_history: Int
    search_deeper: Score

    history_bonus_per_ply: Int
    history_penalty_per_ply: Int
    fail_low_bonus_per_ply: Int
    static_eval_history_bonus: Int
    # The most that each correction history can add to the static eval.
    pawn_correction: Score
    non_pawn_correction: Score
    continuation_correction: Score
    order_earlier_continuation: Int
    order_pawn_history: Int
    order_check: Int
    order_escape: Int
    good_noisy_per_history: Int
    tt_cutoff_bonus_per_ply: Int
    research_bonus_per_ply: Int
    minor_correction: Int
    major_correction: Int
    reduction_per_correction: Int
    reverse_futility_per_correction: Int
    noisy_futility_base: Int
    noisy_futility_per_ply: Int
    quiescence_moves: Int
    quiescence_victim_futility: Int
    tt_probcut: Int
    reverse_futility_no_threat: Int
    fail_high_blend: Int
    hindsight_reduction: Int
    hindsight_gain: Int
    triple_extension: Int
    recapture: Int
    search_shallower: Int
    reduction_tt_fail_low: Int
    reduction_deep_tt_pv: Int
    reduction_pv: Int
    upcoming: Int
