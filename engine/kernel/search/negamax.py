"""Principal variation search. `negamax`, at the end, lists the steps."""

from typing import Final

from ..board.moves import NO_MOVE, Move, is_noisy
from ..board.see import wins_at_least
from ..board.types import DRAW, INFINITE, MATE, MAX_PLY, NO_SCORE, Score, is_mate
from ..dialect import Int, inline, kernel
from .correction_history import learn_correction
from .draws import is_draw
from .move_history import (
    learn_from_cutoff,
    learn_from_evaluation,
    learn_from_fail_low,
    move_history,
)
from .move_picker import STAGE_BAD_NOISY, Picker, next_move, start_picking
from .pruning import (
    has_seen_enough_quiet_moves,
    is_far_ahead,
    is_far_behind,
    is_hopeless,
    may_pass,
    may_probcut,
    may_skip_moves,
    null_move_depth,
)
from .quiescence import quiesce
from .reductions import PLY_SHIFT, final_reduction, usual_reduction
from .stack import (
    MAX_BLAMED_MOVES,
    Node,
    Search,
    Visit,
    descend,
    extend_line,
    is_root_move,
    must_stop,
)
from .static_eval import hand_down_score, judge
from .transposition import (
    EXACT,
    LOWER_BOUND,
    UPPER_BOUND,
    Bound,
    Entry,
    probe,
    proves,
    settles,
    store,
)

NULL_MOVE_VERIFIED_DEPTH: Final[Int] = 12
PROBCUT_REDUCTION: Final[Int] = 4
SINGULAR_MIN_DEPTH: Final[Int] = 6
SINGULAR_TABLE_SLACK: Final[Int] = 3
UNGUIDED_MIN_DEPTH: Final[Int] = 4


@inline
def size_up(search: Search, node: Node, visit: Visit) -> None:
    visit.improving = False
    if node.pos.checkers:
        return
    visit.estimate = visit.entry.score if proves(visit.entry, node.evaluation) else node.evaluation
    earlier = node.parent.parent
    if earlier.evaluation == NO_SCORE:
        earlier = earlier.parent.parent
    visit.improving = earlier.evaluation == NO_SCORE or node.evaluation > earlier.evaluation
    if not node.excluded:
        learn_from_evaluation(search, node)


@inline
def remember(search: Search, node: Node, visit: Visit, bound: Bound) -> None:
    entry = Entry()
    entry.move = visit.best_move
    entry.score = visit.best
    entry.depth = visit.depth
    entry.bound = bound
    entry.was_pv = visit.was_pv
    store(search.table, node.pos.key, node.ply, entry)


@inline
def try_null_move(search: Search, node: Node, visit: Visit) -> Score:
    """If even passing holds beta, a real move will."""
    beta = visit.beta
    depth = null_move_depth(search, visit)
    descend(search, node, NO_MOVE)
    hand_down_score(search, node)
    score = -negamax(search, node.child, -beta, 1 - beta, depth, not visit.expects_cutoff)
    if score < beta:
        return NO_SCORE
    if visit.depth >= NULL_MOVE_VERIFIED_DEPTH and not search.null_move_from_ply:
        # A zugzwang missed this high in the tree would cost too much.
        search.null_move_from_ply = node.ply + 1 + max(3 * depth >> 2, 0)
        verified = negamax(search, node, beta - 1, beta, depth, False)
        search.null_move_from_ply = 0
        if verified < beta:
            return NO_SCORE
    # A mate found after a pass is not proven.
    return beta if is_mate(score) else score


@inline
def try_probcut(search: Search, node: Node, visit: Visit, picker: Picker) -> Score:
    """A capture that beats beta by far in a shallow search would beat it in a deep one."""
    raised = visit.beta + search.margins.probcut
    depth = visit.depth - PROBCUT_REDUCTION
    start_picking(picker, node, NO_MOVE, False, raised - node.evaluation)
    while True:
        move = next_move(picker, search, node)
        if not move or picker.stage == STAGE_BAD_NOISY or search.stopped:
            return NO_SCORE
        descend(search, node, move)
        score = -quiesce(search, node.child, -raised, 1 - raised)
        if score >= raised:
            score = -negamax(
                search, node.child, -raised, 1 - raised, depth, not visit.expects_cutoff
            )
        if score >= raised and not search.stopped:
            visit.best = score
            visit.best_move = move
            visit.depth = depth + 1
            remember(search, node, visit, LOWER_BOUND)
            return score


@inline
def try_shortcuts(search: Search, node: Node, visit: Visit, picker: Picker) -> Score:
    """A score that spares the node its move loop, or NO_SCORE."""
    if visit.is_pv or node.pos.checkers or node.excluded or is_mate(visit.beta):
        return NO_SCORE
    if is_far_ahead(search, visit):
        return (visit.estimate + visit.beta) >> 1
    if is_far_behind(search, visit):
        score = quiesce(search, node, visit.alpha, visit.beta)
        if score <= visit.alpha:
            return score
    score = try_null_move(search, node, visit) if may_pass(search, node, visit) else NO_SCORE
    if score == NO_SCORE and may_probcut(search, visit):
        score = try_probcut(search, node, visit, picker)
    return score


@inline
def test_singularity(search: Search, node: Node, visit: Visit) -> Int:
    """Search all but the table's move, and return the plies by which to extend that one.

    If the others hold beta by themselves, `visit.best` is set and the node is done.
    """
    entry = visit.entry
    is_reliable = (
        entry.bound & LOWER_BOUND != 0 and entry.depth >= visit.depth - SINGULAR_TABLE_SLACK
    )
    if visit.depth < SINGULAR_MIN_DEPTH or not is_reliable or is_mate(entry.score):
        return 0
    bar = entry.score - (search.margins.singular_per_ply * visit.depth >> 4)
    node.excluded = entry.move
    score = negamax(search, node, bar - 1, bar, (visit.depth - 1) >> 1, visit.expects_cutoff)
    node.excluded = NO_MOVE
    if score < bar:
        return 2 if not visit.is_pv and score < bar - search.margins.double_extension else 1
    if score >= visit.beta and not visit.is_pv and not is_mate(score):
        visit.best = score
    return -2 if entry.score >= visit.beta or visit.expects_cutoff else 0


@inline
def is_forcing_check(node: Node, visit: Visit, move: Move) -> bool:
    """A check that loses nothing, too near the leaves for the singular test to have noticed it."""
    is_check = node.child.pos.checkers != 0
    return is_check and visit.depth < SINGULAR_MIN_DEPTH and wins_at_least(node.pos, move, 0)


@inline
def search_move(search: Search, node: Node, visit: Visit, depth: Int, reduction: Int) -> Score:
    """The first move gets the full window. The others must first show that they beat alpha."""
    child = node.child
    alpha = visit.alpha
    if visit.move_count > 1 or not visit.is_pv:
        reduced = min(depth, max(depth - reduction, 1))
        expects_cutoff = reduced < depth or not visit.expects_cutoff
        score = -negamax(search, child, -alpha - 1, -alpha, reduced, expects_cutoff)
        if score > alpha and reduced < depth:
            depth += score > visit.best + search.margins.search_deeper + 2 * depth
            score = -negamax(search, child, -alpha - 1, -alpha, depth, not visit.expects_cutoff)
        if score <= alpha or not visit.is_pv:
            return score
    return -negamax(search, child, -visit.beta, -alpha, depth, False)


@inline
def record_score(node: Node, visit: Visit, move: Move, score: Score) -> None:
    visit.best = max(visit.best, score)
    if score > visit.alpha:
        visit.alpha = score
        visit.best_move = move
        if visit.is_pv:
            extend_line(node, move)
    elif visit.failures < MAX_BLAMED_MOVES:
        visit.failed[visit.failures] = move
        visit.failures += 1


@inline
def search_moves(search: Search, node: Node, visit: Visit, picker: Picker) -> None:
    is_root = node.ply == 0
    start_picking(picker, node, search.root_moves[0] if is_root else visit.entry.move, True, 0)
    while visit.best < visit.beta:
        may_skip = may_skip_moves(node, visit)
        if may_skip and picker.wants_quiet and has_seen_enough_quiet_moves(search, node, visit):
            picker.wants_quiet = False
        move = next_move(picker, search, node)
        if not move:
            return
        if move == node.excluded or (is_root and not is_root_move(search, move)):
            continue
        visit.move_count += 1
        depth = visit.depth - 1
        history = move_history(search, node, move)
        usual = usual_reduction(search, visit, move, history)
        reduced = max(depth - (usual >> PLY_SHIFT), 0)
        if may_skip and is_hopeless(search, node, visit, picker, move, reduced, history):
            continue
        # Extensions stop at twice the root's depth, or they could go on for ever.
        may_extend = 0 < node.ply < 2 * search.root_depth and not node.excluded
        if may_extend and visit.move_count == 1 and move == visit.entry.move:
            depth += test_singularity(search, node, visit)
            if visit.best >= visit.beta:
                return

        nodes_before = search.nodes
        descend(search, node, move)
        if may_extend and depth < visit.depth and is_forcing_check(node, visit, move):
            depth += 1
        is_late = visit.move_count > 1 + is_root
        reduction = final_reduction(search, node, visit, move, usual) if is_late else 0
        score = search_move(search, node, visit, depth, reduction)
        if search.stopped:
            return
        if is_root and score > visit.alpha:
            search.root_score = score
            search.root_line_nodes = search.nodes - nodes_before
        record_score(node, visit, move, score)


@inline
def conclude(search: Search, node: Node, visit: Visit) -> None:
    """Pass on what the node has found to the histories and the table."""
    bound = LOWER_BOUND if visit.best >= visit.beta else EXACT if visit.best_move else UPPER_BOUND
    if bound == LOWER_BOUND:
        node.cutoffs += 1
        learn_from_cutoff(search, node, visit)
    elif bound == UPPER_BOUND and visit.expects_cutoff and not node.excluded:
        learn_from_fail_low(search, node, visit)
    # Neither the root nor a singular search need have tried every move.
    if node.ply == 0 or node.excluded:
        return
    remember(search, node, visit, bound)
    is_quiet = not node.pos.checkers and not is_noisy(visit.best_move)
    if is_quiet and bound & (LOWER_BOUND if visit.best > node.evaluation else UPPER_BOUND):
        learn_correction(search, node, visit.best, visit.depth)


@kernel
def negamax(
    search: Search, node: Node, alpha: Score, beta: Score, depth: Int, expects_cutoff: bool
) -> Score:
    """The score for the side to move. After a stop it means nothing, and must leave no trace."""
    visit = Visit()
    picker = Picker()
    if depth <= 0 or node.ply >= search.horizon:
        return quiesce(search, node, alpha, beta)
    visit.is_pv = beta - alpha > 1
    node.line_length = 0

    # 1. Draws, and mates that could not beat a shorter one already found.
    if node.ply > 0:
        if must_stop(search) or is_draw(search, node):
            return DRAW
        alpha = max(alpha, node.ply - MATE)
        beta = min(beta, MATE - node.ply - 1)
        if alpha >= beta:
            return alpha

    # 2. The static evaluation, and the table.
    if not node.excluded:
        node.evaluation = judge(search, node)
    probe(search.table, node.pos.key, node.ply, visit.entry)
    if not visit.is_pv and not node.excluded and settles(visit.entry, node.pos, depth, beta):
        return visit.entry.score
    visit.alpha = alpha
    visit.beta = beta
    visit.depth = min(depth, MAX_PLY)
    visit.was_pv = visit.is_pv or visit.entry.was_pv
    visit.expects_cutoff = expects_cutoff
    node.child.killer = NO_MOVE
    node.child.child.cutoffs = 0

    # 3. The shortcuts that those two allow.
    size_up(search, node, visit)
    shortcut = try_shortcuts(search, node, visit, picker)
    if shortcut != NO_SCORE:
        return shortcut

    # 4. Without a move from the table, ordering is poor: look less deep now, and better later.
    is_unguided = not visit.entry.move and node.ply > 0 and depth >= UNGUIDED_MIN_DEPTH
    visit.depth -= is_unguided and (visit.is_pv or expects_cutoff)

    # 5. The moves.
    visit.best = -INFINITE
    visit.best_move = NO_MOVE
    visit.move_count = visit.failures = 0
    search_moves(search, node, visit, picker)
    if search.stopped:
        return DRAW
    if not visit.move_count:
        return alpha if node.excluded else node.ply - MATE if node.pos.checkers else DRAW
    if visit.best >= beta and not visit.best_move:
        return visit.best

    # 6. What was learnt.
    conclude(search, node, visit)
    return visit.best
