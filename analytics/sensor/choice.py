"""Which of a log's hundreds of channels a sensor should read."""

from collections.abc import Sequence

import numpy as np

from analytics.arrays import Floats
from analytics.logs.cleaning.readings import measured
from analytics.logs.log import Log
from analytics.selection.mechanism import Screening, screen
from analytics.sensor.laws import named_laws

# So few are all kept: the ridge's penalty deals with the useless ones.
FEW = 12
MOST_INPUTS = 20
MOST_COMPANIONS = 6
LEADERS = 8
MOST_ROWS = 60_000
# Moves are taken between means over so many rows, and compared at up to so many moves apart.
SCALES = (1, 4, 16, 64)
LAGS = 4
# Standard errors. Chance alone gets there for about one channel in ten thousand.
LEAST_EVIDENCE = 5.0
FEWEST_MOVES = 30


def choose_inputs(
    log: Log, target: str, inputs: Sequence[str] = (), ignore: Sequence[str] = ()
) -> Screening:
    """`log` holds the training rows only. `inputs`, if given, are taken as they are."""
    screening = screen(log, target, inputs=inputs, ignore=ignore)
    if inputs:
        return screening
    # Two pumps on one throttle turn alike, but each law needs its own pump's speed.
    twins = [n for n, why in screening.excluded.items() if why.startswith("Redundant: it repeats")]
    offered = [*screening.candidates, *twins]
    laws = named_laws([log.channel(name).role for name in offered])
    chosen = {offered[index] for law in laws for index in law.inputs}
    others = [name for name in screening.candidates if name not in chosen]
    last = np.flatnonzero(np.isfinite(measured(log, target)))[-1]
    recent = log.rows(slice(max(0, last - MOST_ROWS), last + 1))
    telling = _telling(recent, others, [target])
    if chosen:
        chosen |= set(telling[: max(MOST_INPUTS - len(chosen), 4)])
    elif len(others) <= FEW:
        chosen = set(offered[:MOST_INPUTS])
    else:
        # A pump's speed says little of the target, but explains much of what the power says.
        chosen = set(telling[: MOST_INPUTS - MOST_COMPANIONS] or others[:FEW])
        companions = _telling(recent, [n for n in offered if n not in chosen], telling[:LEADERS])
        chosen |= set(companions[:MOST_COMPANIONS])
    excluded = dict.fromkeys(others, "Its moves do not go with the target's.")
    excluded |= (
        dict.fromkeys(telling, "Others follow the target more closely.") | screening.excluded
    )
    return Screening(
        candidates=[name for name in log.names if name in chosen],
        excluded={n: excluded[n] for n in log.names if n in excluded and n not in chosen},
    )


def _telling(log: Log, names: Sequence[str], leaders: Sequence[str]) -> list[str]:
    """Those that move with one of the leaders, best first. Mere drifts can agree by chance."""
    led = [_moves(measured(log, leader)) for leader in leaders]
    evidence = {name: _evidence(measured(log, name), led) for name in names}
    return sorted((n for n in names if evidence[n] > LEAST_EVIDENCE), key=lambda n: -evidence[n])


def _evidence(values: Floats, leaders: Sequence[Sequence[Floats]]) -> float:
    """The strongest correlation of moves, at any scale and lag, in standard errors."""
    two_sided = 0.2 < np.mean(values < 0) < 0.8
    return max(
        (
            abs(float(own[: len(own) - lag] @ wanted[lag:])) * np.sqrt(len(own))
            for moves in map(_moves, [values, np.abs(values)] if two_sided else [values])
            for leader in leaders
            for own, wanted in zip(moves, leader, strict=True)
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
            change = np.nan_to_num(
                np.diff(values[: blocks * scale].reshape(-1, scale).mean(axis=1))
            )
            limit = 3 * np.abs(change).mean()
            change = change.clip(-limit, limit)
            change -= change.mean()
            moves.append(change / (np.linalg.norm(change) or 1.0))
    return moves
