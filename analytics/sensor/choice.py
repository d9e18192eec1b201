"""Which of a log's hundreds of channels a sensor should read."""

from collections.abc import Sequence

import numpy as np

from analytics.arrays import Floats
from analytics.logs.cleaning.readings import measured
from analytics.logs.log import Log
from analytics.sensor.laws import named_laws

# So few are all kept: the ridge's penalty deals with the useless ones.
FEW = 12
MOST_INPUTS = 20
MOST_ROWS = 60_000
# Moves are taken between means over so many rows, and compared at up to so many moves apart.
SCALES = (1, 4, 16, 64)
LAGS = 4
# Standard errors. Chance alone gets there for about one channel in ten thousand.
LEAST_EVIDENCE = 5.0
FEWEST_MOVES = 30


def choose_inputs(
    log: Log, candidates: Sequence[str], target: Floats
) -> tuple[list[str], dict[str, str]]:
    """The inputs, and a reason for each of the other candidates.

    Channels are judged by their moves, since two that merely drift can agree for days.
    """
    roles = [log.channel(name).role for name in candidates]
    lawful = {candidates[index] for law in named_laws(roles) for index in law.inputs}
    if len(candidates) <= FEW:
        return list(candidates), {}
    recent = log.rows(slice(-MOST_ROWS, None))
    target_moves = _moves(target[-MOST_ROWS:])
    evidence = {
        name: _evidence(measured(recent, name), target_moves)
        for name in candidates
        if name not in lawful
    }
    ranked = sorted(evidence, key=lambda name: -evidence[name])
    telling = [name for name in ranked if evidence[name] > LEAST_EVIDENCE]
    chosen = lawful | set(telling[: max(MOST_INPUTS - len(lawful), 4)] or ranked[: 0 if lawful else 4])
    reasons = {
        name: "Others follow the target more closely."
        if name in telling
        else "Its moves do not go with the target's."
        for name in candidates
        if name not in chosen
    }
    return [name for name in candidates if name in chosen], reasons


def _evidence(values: Floats, target_moves: Sequence[Floats]) -> float:
    """The strongest correlation of moves, at any scale and lag, in standard errors."""
    two_sided = 0.2 < np.mean(values < 0) < 0.8
    return max(
        (
            abs(float(own[: len(own) - lag] @ wanted[lag:])) * np.sqrt(len(own))
            for form in ([values, np.abs(values)] if two_sided else [values])
            for own, wanted in zip(_moves(form), target_moves, strict=True)
            for lag in range(LAGS)
        ),
        default=0.0,
    )


def _moves(values: Floats) -> list[Floats]:
    """Per scale, the changes as a vector of length 1, with the rare large ones cut down."""
    moves = []
    for scale in SCALES:
        blocks = len(values) // scale
        if blocks > FEWEST_MOVES:
            change = np.nan_to_num(np.diff(values[: blocks * scale].reshape(-1, scale).mean(axis=1)))
            limit = 3 * np.abs(change).mean()
            change = change.clip(-limit, limit)
            change -= change.mean()
            moves.append(change / (np.linalg.norm(change) or 1.0))
    return moves
