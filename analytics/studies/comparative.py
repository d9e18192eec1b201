"""The first paper's comparison: does choosing channels by mechanism beat taking them all?"""

from analytics.evaluation.metrics import MEAN, add_metrics_table
from analytics.results.result import Result
from analytics.results.words import counted
from analytics.studies.regression import choice_report, figures, findings
from analytics.studies.regression.models import baselines, network
from analytics.studies.regression.options import LossOptions
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.study import RegressionStudy
from analytics.studies.regression.tables import add_gains
from analytics.studies.regression.trial import Evaluation, Trial

NETWORKS = PROPOSED, TRADITIONAL, PLAIN = "Proposed PCA-LSTM", "Traditional PCA-LSTM", "LSTM"


class Comparative(RegressionStudy[LossOptions]):
    kind = "comparative"
    title = "Comparative study"
    question = "Does choosing channels by mechanism and PCA beat giving an LSTM all of them?"
    options = LossOptions
    paper = "pca-lstm"

    def trials(self, setup: Setup[LossOptions]) -> list[Trial]:
        options = setup.options
        networks = dict.fromkeys(NETWORKS, network("lstm", setup, options.loss))
        unselected = {TRADITIONAL: options.variance_threshold, PLAIN: None}
        return [Trial(setup.split(), {**networks, **baselines(setup)}, unselected=unselected)]

    def report(
        self, result: Result, setup: Setup[LossOptions], trials: dict[str, Evaluation]
    ) -> Evaluation:
        (held,) = trials.values()
        chosen, everything = (len(choice.cleaning.channels) for choice in held.choices)
        result.findings += [
            findings.winner(held, NETWORKS),
            findings.verdict(result, held, PROPOSED),
            findings.against(
                held, PROPOSED, min(baselines(setup), key=lambda n: held.scores(n).mae)
            ),
            f"{PROPOSED} and the baselines take {counted(chosen, 'chosen channel')}. {PLAIN} "
            f"takes all {everything}, and {TRADITIONAL} their principal components.",
        ]
        findings.add_scores(result, held, PROPOSED)
        figures.add_estimates(result, held, *NETWORKS[::-1])
        add_metrics_table(result, held.measured, held.estimates)
        result.add_figure("errors", "Error curves", figures.errors(result, held, *NETWORKS[::-1]))
        add_gains(
            result,
            held,
            [(PROPOSED, other) for other in (TRADITIONAL, PLAIN, *baselines(setup), MEAN)],
        )
        for rows in ("training", "validation"):
            chart = figures.losses({name: held.histories[name].get(rows) for name in NETWORKS})
            result.add_figure(f"losses_{rows}", f"Loss on the {rows} rows", chart, half=True)
        choice_report.add_channels(result, held.choices[0], setup.log)
        return held


STUDY = Comparative()
