"""The second paper's ablation: one LSTM, trained on each term of PALF and on both."""

import numpy as np

from analytics.arrays import Floats
from analytics.evaluation.metrics import add_metrics_table
from analytics.results.result import Result
from analytics.studies.regression import figures, findings, palf
from analytics.studies.regression.models import network, ridge
from analytics.studies.regression.options import PhysicsOptions
from analytics.studies.regression.physics import require_physics
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.study import PhysicsStudy
from analytics.studies.regression.tables import add_gains
from analytics.studies.regression.trial import Evaluation, Trial

LOSSES = ("Loss_u", "Loss_r", "PALF")
ZOOM_ROWS = 60
TRANSIENT_ROWS = 5


class Ablation(PhysicsStudy[PhysicsOptions]):
    kind = "ablation"
    title = "Ablation of the loss"
    question = "Which part of the physics-assisted loss does the work: the data or the physics?"
    options = PhysicsOptions

    def trials(self, setup: Setup[PhysicsOptions]) -> list[Trial]:
        require_physics(setup.log)
        options = setup.options
        models = {
            "Loss_u": network("lstm", setup),
            "Loss_r": network("lstm", setup, "loss_r"),
            "PALF": network("lstm", setup, "palf", options.physics_weight),
            **ridge(setup),
        }
        return [Trial(setup.split(), models)]

    def lead(self, main: Evaluation) -> str:
        return "PALF"

    def report(
        self, result: Result, setup: Setup[PhysicsOptions], trials: dict[str, Evaluation]
    ) -> Evaluation:
        (held,) = trials.values()
        gain = held.gain("PALF", "Loss_u")
        effect = "a clear gain" if gain.is_clear else "no clear gain"
        result.findings += [
            f"Adding physics to the loss brought {effect}: against Loss_u alone, PALF has "
            f"{findings.change(gain)}.",
            findings.winner(held, LOSSES),
            findings.verdict(result, held, "PALF"),
            *palf.physics_finding(result, held),
        ]
        findings.add_scores(result, held, "PALF")
        result.add_headline("gain", gain.percent(gain.value))
        note = (
            "Loss_u learns from the logged target, Loss_r from flow × concentration, and PALF "
            "from both."
        )
        figures.add_estimates(result, held, *LOSSES, note=note)
        for name, rows in transients(held.measured).items():
            chart = figures.sequence(result, held, *LOSSES, rows=rows)
            result.add_figure(f"zoom_{name}", f"The sharpest {name}", chart, half=True)
        add_metrics_table(result, held.measured, held.estimates)
        add_gains(
            result,
            held,
            [("PALF", "Loss_u"), ("PALF", "Loss_r"), ("Loss_r", "Loss_u"), ("PALF", "Ridge")],
        )
        palf.add_loss_terms(result, held, "PALF")
        return held


def transients(measured: Floats) -> dict[str, slice]:
    """The rows around the sharpest lasting rise and fall. Medians pass over a single spike."""
    if len(measured) <= 2 * TRANSIENT_ROWS:
        return {}
    levels = np.median(np.lib.stride_tricks.sliding_window_view(measured, TRANSIENT_ROWS), axis=1)
    moves = levels[TRANSIENT_ROWS:] - levels[:-TRANSIENT_ROWS]
    middles = {"rise": moves.argmax() + TRANSIENT_ROWS, "fall": moves.argmin() + TRANSIENT_ROWS}
    return {
        name: slice(max(0, row - ZOOM_ROWS // 2), row + ZOOM_ROWS // 2)
        for name, row in middles.items()
    }


STUDY = Ablation()
