"""What the studies of the physics-assisted loss have in common."""

import numpy as np

from analytics.results.result import Result
from analytics.results.words import number
from analytics.selection.delays import correlations
from analytics.studies.regression import figures
from analytics.studies.regression.physics import flow_times_concentration
from analytics.studies.regression.trial import Evaluation

# Above this, the two terms of PALF are the same but for rounding and meter noise.
SAME_SIGNAL = 0.995


def physics_finding(result: Result, held: Evaluation) -> list[str]:
    """Says how much Loss_r can know that Loss_u does not."""
    physics = flow_times_concentration(held.log)
    known = np.isfinite(physics)
    if known.sum() < 2:
        return []
    likeness = float(correlations(physics[known, None], held.measured[known])[0])
    meaning = (
        "the two are nearly one signal, so Loss_r knows little that Loss_u does not"
        if likeness > SAME_SIGNAL
        else "Loss_r helps only where that product is nearer the truth than the logged target"
    )
    return [
        f'Flow × concentration correlates with "{result.target}" at {number(likeness, 4)}: '
        f"{meaning}."
    ]


def add_loss_terms(result: Result, held: Evaluation, model: str) -> None:
    history = held.histories[model]
    for rows in ("training", "validation"):
        curves = {"Loss_u": f"{rows}_loss_u", "Loss_r": f"{rows}_loss_r", "PALF": rows}
        chart = figures.losses({name: history.get(key) for name, key in curves.items()})
        title = f"{model}: losses on the {rows} rows"
        result.add_figure(
            f"losses_{model.lower()}_{rows}", title, chart, figures.LOSS_NOTE, half=True
        )
