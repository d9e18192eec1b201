"""Which of a log's hundreds of channels a sensor should read.

Channels are judged by their moves, since two that merely drift can agree for days.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.channels.readings import measured
from analytics.logs.log import Log
from analytics.selection.mechanism import Screening, screen
from analytics.sensor.features import MOST_INPUTS
from analytics.sensor.laws import named_laws
from analytics.sensor.speeds import likely_speeds

# So few are all kept: the ridge's penalty deals with the useless ones.
FEW = 12
MOST_CHOSEN = 21
MOST_COMPANIONS = 7
LEADERS = 12
MOST_ROWS = 60_000
# Moves are taken between means over so many rows, and compared at up to so many moves apart.
SCALES = (1, 4, 16, 64)
LAGS = 4
# Standard errors. Chance alone gets there for about one channel in ten thousand.
LEAST_EVIDENCE = 5.0
STRONG_SHARE = 0.3
FEWEST_MOVES = 30


def choose_inputs(
    log: Log, target: str, inputs: Sequence[str] = (), ignore: Sequence[str] = ()
) -> Screening:
    """`log` holds the training rows only. `inputs`, if given, are taken as they are."""
    screening = screen(log, target, inputs=inputs, ignore=ignore)
    if len(inputs) > MOST_INPUTS:
        raise InputError(
            f"A sensor reads at most {MOST_INPUTS} inputs, and {len(inputs)} were asked for. "
            "Name fewer, or leave the choice to the study."
        )
    if inputs:
        return screening
    last = np.flatnonzero(np.isfinite(measured(log, target)))[-1]
    recent = log.rows(slice(max(0, last - MOST_ROWS), last + 1))
    readings = measured(recent, target)
    wanted = _moves(readings)
    evidence = {name: _evidence(measured(recent, name), [wanted]) for name in screening.candidates}
    # Unnamed pumps on one throttle pass for repeats, but each law needs its own pump's speed.
    offered = [*screening.candidates, *screening.twins]
    chosen = _around_laws(log, offered, evidence) or _without_laws(
        recent, offered, evidence, readings
    )
    reasons = {
        name: "Others follow the target more closely."
        if strength > LEAST_EVIDENCE
        else "Its moves do not go with the target's."
        for name, strength in evidence.items()
    } | screening.excluded
    return Screening(
        candidates=[name for name in log.names if name in chosen],
        excluded={n: reasons[n] for n in log.names if n in reasons and n not in chosen},
    )


def _around_laws(log: Log, offered: Sequence[str], evidence: Mapping[str, float]) -> set[str]:
    """What the laws need, and what else is telling. Oil that warms with the work is not enough."""
    roles = {name: log.channel(name).role for name in offered}
    laws = named_laws(list(roles.values()))
    needed = {offered[index] for law in laws for index in law.inputs}
    if not needed:
        return needed
    strong = STRONG_SHARE * max(evidence.values())
    others = [
        n for n in _telling(evidence) if n not in needed and (roles[n] or evidence[n] > strong)
    ]
    return needed | set(others[: max(MOST_CHOSEN - len(needed), MOST_COMPANIONS)])


def _without_laws(
    log: Log, offered: Sequence[str], evidence: Mapping[str, float], target: Floats
) -> set[str]:
    if len(evidence) <= FEW:
        return set(offered[:MOST_CHOSEN])
    telling = _telling(evidence)
    chosen = set(
        telling[: MOST_CHOSEN - MOST_COMPANIONS]
        or sorted(evidence, key=lambda n: -evidence[n])[:FEW]
    )
    # A pump's speed says little of the target, but explains much of what its power says.
    target_moves = _moves(target)
    leaders = [_unexplained(_moves(measured(log, n)), target_moves) for n in telling[:LEADERS]]
    companions = {n: _evidence(measured(log, n), leaders) for n in offered if n not in chosen}
    speeds = likely_speeds(log, telling[:LEADERS], list(companions), target)
    return chosen | set(list(dict.fromkeys(speeds + _telling(companions)))[:MOST_COMPANIONS])


def _telling(evidence: Mapping[str, float]) -> list[str]:
    """Best first."""
    return sorted((n for n in evidence if evidence[n] > LEAST_EVIDENCE), key=lambda n: -evidence[n])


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


def _unexplained(moves: Sequence[Floats], target_moves: Sequence[Floats]) -> list[Floats]:
    """What is left of a channel's moves once the target's, then and soon after, are taken out."""
    left = []
    for own, wanted in zip(moves, target_moves, strict=True):
        later = np.column_stack([np.roll(wanted, -lag) for lag in range(-1, LAGS)])
        rest = own - later @ np.linalg.lstsq(later, own)[0]
        left.append(rest / (np.linalg.norm(rest) or 1.0))
    return left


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
