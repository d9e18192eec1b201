"""PCA-LSTM: mechanism, PCA and correlation choose the channels that an LSTM learns from."""

import numpy as np
from pydantic import Field

from analytics.evaluation.metrics import MEAN, add_metrics_table, score
from analytics.logs.channels.readings import measured_quantity
from analytics.results import charts
from analytics.results.result import Result
from analytics.results.words import number, quantity
from analytics.studies.regression import choice_report, figures, findings
from analytics.studies.regression.models import baselines, network
from analytics.studies.regression.options import MOST_ROWS, REPEATS, LossOptions
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.study import RegressionStudy
from analytics.studies.regression.tables import add_gains
from analytics.studies.regression.trial import Evaluation, Trial

MODEL = "PCA-LSTM"


class PcaLstmOptions(LossOptions):
    seeds: int = Field(1, ge=1, le=20, title="Repeats", description=REPEATS)
    most_rows: int | None = Field(
        None, ge=1000, le=10**9, title="Most rows", description=f"{MOST_ROWS} Left empty: no limit."
    )


class PcaLstm(RegressionStudy[PcaLstmOptions]):
    kind = "pca-lstm"
    title = "PCA-LSTM"
    question = "How well can the other channels estimate the concentration, and which ones matter?"
    options = PcaLstmOptions
    paper = "pca-lstm"

    def trials(self, setup: Setup[PcaLstmOptions]) -> list[Trial]:
        options = setup.options
        lstm = network("lstm", setup, options.loss)
        return [Trial(setup.split(), {MODEL: lstm, **baselines(setup)})]

    def report(
        self, result: Result, setup: Setup[PcaLstmOptions], trials: dict[str, Evaluation]
    ) -> Evaluation:
        (held,) = trials.values()
        choice = held.choices[0]
        result.findings += [
            findings.verdict(result, held, MODEL),
            findings.against(held, MODEL, min(baselines(setup), key=lambda n: held.scores(n).mae)),
            choice_report.choice_finding(choice, setup.log),
        ]
        findings.add_scores(result, held, MODEL)
        result.add_headline("inputs", len(result.inputs), "Channels used")
        figures.add_estimates(result, held, MODEL)
        add_metrics_table(result, held.measured, held.estimates)
        result.add_figure("errors", "Error curve", figures.errors(result, held, MODEL))
        result.add_figure(
            "agreement",
            "Estimated against measured",
            figures.agreement(result, held, MODEL),
            half=True,
        )
        result.add_figure("losses", "Loss curves", figures.learning(held, MODEL), half=True)
        add_gains(result, held, [(MODEL, other) for other in (*baselines(setup), MEAN)])
        if setup.target.role == "concentration":
            _add_productivity(result, setup, held)
        choice_report.add_components(result, choice)
        choice_report.add_correlations(result, choice)
        choice_report.add_channels(result, choice, setup.log)
        return held


def _add_productivity(result: Result, setup: Setup[PcaLstmOptions], held: Evaluation) -> None:
    """Equation 39: productivity is concentration times flow."""
    if not held.log.with_role("flow"):
        result.findings.append(
            "Productivity is not shown: it needs a flow channel, or a flow velocity and the pipe "
            "diameter."
        )
        return
    flow, target = measured_quantity(held.log, "flow"), setup.target
    if not np.isfinite(flow).any():
        return
    concentrations = {"Measured": held.measured} | held.first(MODEL)
    rates = {n: flow * target.to_standard(c) / 100 for n, c in concentrations.items()}
    chart = charts.time_lines(held.log.clock, held.time, rates, "Productivity (m³/h)")
    note = "The measured flow, times the measured or the estimated concentration."
    result.add_figure("productivity", "Productivity", chart, note)
    measured, estimated = (float(np.nanmean(rate)) for rate in rates.values())
    result.add_headline("productivity_m3_h", estimated, "Estimated productivity", "m³/h")
    result.findings.append(
        f"From the estimated concentration, productivity averaged {quantity(estimated, 'm³/h')} "
        f"over the held-out rows, against {number(measured)} from the gauge; row by row it was "
        f"off by {quantity(score(*rates.values()).mae, 'm³/h')}."
    )


STUDY = PcaLstm()
