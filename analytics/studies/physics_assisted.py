"""The second paper's main result: three networks, with and without physics in their loss."""

from analytics.evaluation.metrics import add_metrics_table
from analytics.models.model import Model
from analytics.results import charts
from analytics.results.result import Result
from analytics.results.words import listed
from analytics.studies.regression import choice_report, figures, findings, palf
from analytics.studies.regression.models import baselines, network
from analytics.studies.regression.options import PhysicsOptions
from analytics.studies.regression.physics import require_physics
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.study import PhysicsStudy
from analytics.studies.regression.tables import add_gains
from analytics.studies.regression.trial import Evaluation, Trial

# Each network, and its name when it is trained with PALF.
ASSISTED = {"LSTM": "PA-LSTM", "MLP": "PA-MLP", "DBN": "PA-DBN"}


class PhysicsAssisted(PhysicsStudy[PhysicsOptions]):
    kind = "physics-assisted"
    title = "Physics-assisted loss"
    question = "Do networks estimate production better when physics is part of their loss?"
    options = PhysicsOptions

    def trials(self, setup: Setup[PhysicsOptions]) -> list[Trial]:
        require_physics(setup.log)
        options = setup.options
        models: dict[str, Model] = {}
        for plain, assisted in ASSISTED.items():
            models[assisted] = network(plain.lower(), setup, "palf", options.physics_weight)
            models[plain] = network(plain.lower(), setup)
        models |= baselines(setup)
        return [Trial(setup.split(), models)]

    def report(
        self, result: Result, setup: Setup[PhysicsOptions], trials: dict[str, Evaluation]
    ) -> Evaluation:
        (held,) = trials.values()
        result.findings += [
            _verdict(held),
            findings.verdict(result, held, "PA-LSTM"),
            *(findings.against(held, assisted, plain) for plain, assisted in ASSISTED.items()),
            *palf.physics_finding(result, held),
        ]
        findings.add_scores(result, held, "PA-LSTM")
        for plain, assisted in ASSISTED.items():
            gain = held.gain(assisted, plain)
            result.add_headline(f"gain_{plain.lower()}", gain.percent(gain.value))

        maes = {
            "Loss_u": [held.scores(name).mae for name in ASSISTED],
            "PALF": [held.scores(name).mae for name in ASSISTED.values()],
        }
        chart = charts.bars(list(ASSISTED), maes, "Network", figures.error_title(result, "MAE"))
        result.add_figure("gains", "Error with and without physics", chart, "Means over the seeds.")
        add_gains(result, held, [(assisted, plain) for plain, assisted in ASSISTED.items()])
        figures.add_estimates(result, held, "LSTM", "PA-LSTM")
        add_metrics_table(result, held.measured, held.estimates)
        for plain, assisted in ASSISTED.items():
            chart = figures.errors(result, held, plain, assisted, absolute=True)
            result.add_figure(f"errors_{plain.lower()}", f"{plain}: pointwise error", chart)
        for assisted in ASSISTED.values():
            palf.add_loss_terms(result, held, assisted)
        choice_report.add_correlations(result, held.choices[0])
        choice_report.add_channels(result, held.choices[0], setup.log)
        return held


def _verdict(held: Evaluation) -> str:
    gains = {plain: held.gain(assisted, plain) for plain, assisted in ASSISTED.items()}
    helped = [f"{name} (by {g.percent(g.value):.0f}%)" for name, g in gains.items() if g.is_clear]
    if not helped:
        return (
            "The physics-assisted loss brought no clear gain: it lowered no network's error by "
            "more than the noise."
        )
    rest = [name for name, gain in gains.items() if not gain.is_clear]
    others = f", but brought no clear gain for {listed(rest)}" if rest else ""
    return f"The physics-assisted loss clearly lowered the MAE of {listed(helped)}{others}."


STUDY = PhysicsAssisted()
