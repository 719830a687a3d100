"""The one rule for which evaluation an engine searches with."""

from typing import Literal, TypeAlias

from engine.errors import require_choice

Evaluation: TypeAlias = Literal["network", "classical"]


def choose_evaluation(
    evaluation: Evaluation | None = None, *, weights: object = None, network: object = None
) -> Evaluation:
    """Return the evaluation that an `Engine` with these arguments searches with.

    That is `evaluation` if it is given. Otherwise it is the network, unless `weights` are given
    without a `network`: weights change only the classical evaluation, so they select it.
    Only the presence of `weights` and `network` matters, so they may be paths or loaded objects.
    Raises `InputError` for an unknown evaluation.
    """
    chosen = evaluation or ("classical" if weights and not network else "network")
    require_choice("the evaluation", chosen, Evaluation)
    return chosen
