"""Runs every selection method on the same rows."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from analytics.errors import InputError
from analytics.logs.channels.readings import measured
from analytics.logs.log import Log
from analytics.selection.delays import best_delays
from analytics.selection.lasso import lasso, prune, standardised
from analytics.selection.mic import mic
from analytics.selection.rrelieff import rrelieff
from analytics.selection.sample import readings, stretches
from analytics.series import thinned, without_extremes

SAMPLE_ROWS = 16_000
# MIC and RReliefF cost far more for each row.
SLOW_METHOD_ROWS = 1000
LEAST_ROWS = 20
MOST_IN_MATRIX = 24


class Comparison(BaseModel):
    # By method: the channels chosen, the best first, and every candidate's score.
    chosen: dict[str, list[str]]
    scores: dict[str, dict[str, float]]
    # The channels that Lasso weighted, their correlations, and which repeat a stronger one.
    weighted: list[str]
    matrix: list[list[float]]
    twins: dict[str, str]


def compare(log: Log, target: str, names: Sequence[str], longest: int, limit: int) -> Comparison:
    """Lasso, MIC and RReliefF, with each channel at its best delay up to `longest` rows."""
    values = measured(log, target)
    rows = stretches(np.flatnonzero(np.isfinite(values)), SAMPLE_ROWS)
    if len(rows) < LEAST_ROWS:
        raise InputError(f'Selection needs {LEAST_ROWS} training rows of "{target}" in each fold.')
    table = np.column_stack([without_extremes(readings(log, name, rows)) for name in names])
    y = values[rows]
    x = standardised(best_delays(table, y, log.rows(rows).segments(), longest).delayed)
    correlation = x.T @ x / len(x)
    few = thinned(np.arange(len(y)), SLOW_METHOD_ROWS)
    sparse = lasso(x, y, limit)
    scores, chosen = {}, {}
    for method, score in (("mic", mic), ("rrelieff", rrelieff)):
        scores[method] = score(x[few], y[few])
        # Slow channels score by chance, and score as well against the target played backwards.
        above = np.count_nonzero(scores[method] > score(x[few], y[few][::-1]).max())
        ranked = np.argsort(-scores[method], kind="stable")[: max(1, above)]
        chosen[method] = prune(ranked.tolist(), correlation, limit)[0]
    weighted = [*sparse.chosen, *sparse.twins][:MOST_IN_MATRIX]
    return Comparison(
        chosen={m: [names[c] for c in cs] for m, cs in ({"lasso": sparse.chosen} | chosen).items()},
        scores={
            method: dict(zip(names, score.tolist(), strict=True))
            for method, score in ({"lasso": sparse.weights} | scores).items()
        },
        weighted=[names[column] for column in weighted],
        matrix=correlation[np.ix_(weighted, weighted)].tolist(),
        twins={names[dropped]: names[kept] for dropped, kept in sparse.twins.items()},
    )
