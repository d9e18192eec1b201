"""PCA-LSTM on other splits, folds and logs. Each one chooses and cleans its own inputs."""

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from analytics.errors import InputError
from analytics.evaluation.metrics import MEAN, add_metrics_table
from analytics.evaluation.splits import blocked_folds, rolling_folds, split_around, time_split
from analytics.logs.log import Log
from analytics.results import charts
from analytics.results.result import Columns, Result
from analytics.results.words import counted, error_unit, listed
from analytics.studies.pca_lstm import MODEL
from analytics.studies.regression import figures, findings
from analytics.studies.regression.models import network, ridge
from analytics.studies.regression.options import LossOptions
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.study import RegressionStudy
from analytics.studies.regression.tables import add_gains
from analytics.studies.regression.trial import Evaluation, Trial

ROLLING, BLOCKED, OTHER_LOG = "Rolling fold", "Blocked fold", "Other log"
PAPER_SPLITS = (0.6, 0.7)


class CrossValidationOptions(LossOptions):
    folds: int = Field(
        4, ge=2, le=20, title="Folds", description="Of each kind, rolling and blocked."
    )


class CrossValidation(RegressionStudy[CrossValidationOptions]):
    kind = "cross-validation"
    title = "Cross-validation"
    question = "Does the model hold up in other periods, or on another day, project or vessel?"
    options = CrossValidationOptions
    paper = "pca-lstm"
    featured = ("target", "protocol", "folds")
    attachments = ("test_log",)

    def trials(self, setup: Setup[CrossValidationOptions]) -> list[Trial]:
        options, rows, gap = setup.options, len(setup.log), setup.gap()
        models = {
            MODEL: network("lstm", setup, options.loss),
            **ridge(setup),
        }
        shares = (options.train_fraction, *PAPER_SPLITS)
        splits = {f"Split {10 * s:g}:{10 - 10 * s:g}": time_split(rows, s, gap) for s in shares}
        for kind, folds in ((ROLLING, rolling_folds), (BLOCKED, blocked_folds)):
            splits |= {f"{kind} {n}": s for n, s in enumerate(folds(rows, options.folds, gap), 1)}
        main, *others = (Trial(split, models, name) for name, split in splits.items())
        # A fold in which the gauge was down throughout has nothing to say.
        trials = [main, *(trial for trial in others if trial.is_measured(setup))]
        if other := setup.data.test_log:
            _refuse_overlap(setup, other)
            whole = split_around([(0, rows)], (0, len(other)), gap)
            trials.insert(0, Trial(whole, models, OTHER_LOG, on_test_log=True))
        return trials

    def report(
        self, result: Result, setup: Setup[CrossValidationOptions], trials: dict[str, Evaluation]
    ) -> Evaluation:
        rolling = [held for name, held in trials.items() if name.startswith(ROLLING)]
        if OTHER_LOG in trials:
            scored, place = trials[OTHER_LOG], "the test log"
        elif rolling:
            scored, place = _pooled(setup.log, rolling), counted(len(rolling), "rolling fold")
        else:
            scored, place = next(iter(trials.values())), "the held-out rows"
        result.findings += [
            findings.verdict(result, scored, MODEL, f"On {place}, which it never saw,"),
            findings.against(scored, MODEL, "Ridge"),
            *_stability(result, {n: held for n, held in trials.items() if n != OTHER_LOG}),
        ]
        findings.add_scores(result, scored, MODEL)
        result.add_figure(
            "estimates",
            f"Measured and estimated, on {place}",
            figures.sequence(result, scored, MODEL),
        )
        add_metrics_table(result, scored.measured, scored.estimates, f"Error on {place}")
        result.add_figure("errors", "Error curve", figures.errors(result, scored, MODEL))
        add_gains(result, scored, [(MODEL, "Ridge"), (MODEL, MEAN)])
        _add_folds(result, trials)
        for name in sorted(name for name in trials if name.startswith("Split")):
            key, held = name.lower().replace(" ", "_").replace(":", "_"), trials[name]
            result.add_figure(
                key, f"{name}: measured and estimated", figures.sequence(result, held, MODEL)
            )
            result.add_figure(
                f"{key}_errors",
                f"{name}: error curve",
                figures.errors(result, held, MODEL),
                half=True,
            )
            result.add_figure(
                f"{key}_losses", f"{name}: loss curves", figures.learning(held, MODEL), half=True
            )
        return scored


def _refuse_overlap(setup: Setup[CrossValidationOptions], other: Log) -> None:
    """Two vessels may work at the same time, but they do not log the same values."""
    _, ours, theirs = np.intersect1d(setup.log.time, other.time, return_indices=True)
    if len(ours) and (twin := other.find(setup.target.name)):
        values = setup.log.values(setup.target.name)[ours]
        same = values[values == other.values(twin.name)[theirs]]
        if len(same) > len(ours) / 2 and len(np.unique(same)) > 10:
            raise InputError(
                f"The test log repeats {counted(len(same), 'row')} of the training log, so it "
                "would not test anything there. Choose a log of another period or vessel."
            )


def _pooled(log: Log, folds: list[Evaluation]) -> Evaluation:
    time = np.concatenate([fold.time for fold in folds])
    return replace(
        folds[-1],
        log=log.rows(np.searchsorted(log.time, time)),
        measured=np.concatenate([fold.measured for fold in folds]),
        estimates={n: np.hstack([fold.estimates[n] for fold in folds]) for n in folds[0].estimates},
    )


def _stability(result: Result, trials: dict[str, Evaluation]) -> list[str]:
    maes = {name.lower(): held.scores(MODEL).mae for name, held in trials.items()}
    best, worst = min(maes, key=maes.__getitem__), max(maes, key=maes.__getitem__)
    useless = [name.lower() for name, held in trials.items() if not held.has_skill(MODEL)]
    skill = (
        f"It was useless, no better than the training mean, in {listed(useless, len(useless))}."
        if useless
        else "It clearly beat the training mean in every one."
    )
    return [
        f"Over {len(trials)} splits and folds of the log, its MAE ran from "
        f"{findings.error(result, maes[best])} "
        f"({best}) to {findings.error(result, maes[worst])} ({worst}). {skill}",
        "A rolling fold learns only from the past, as on board. A blocked fold learns from later "
        "rows too, so it tends to flatter.",
    ]


def _add_folds(result: Result, trials: dict[str, Evaluation]) -> None:
    maes = {
        model: [held.scores(model).mae for held in trials.values()]
        for model in (MODEL, "Ridge", MEAN)
    }
    chart = charts.bars(list(trials), maes, "Split or fold", figures.error_title(result, "MAE"))
    result.add_figure("folds", "Error in each split and fold", chart)
    rows: list[dict[str, Any]] = [
        {"fold": name, "rows": len(held.time), "inputs": len(held.choices[0].headers)}
        | held.scores(MODEL)._asdict()
        | {"max_error": np.abs(held.estimates[MODEL] - held.measured).max(axis=1).mean()}
        | {"ridge_mae": held.scores("Ridge").mae, "mean_mae": held.scores(MEAN).mae}
        for name, held in trials.items()
    ]
    unit = error_unit(result.unit)
    columns: Columns = {
        "fold": "Split or fold",
        "rows": "Held-out rows",
        "inputs": "Inputs",
        "mae": ("MAE", unit),
        "rmse": ("RMSE", unit),
        "r2": "R²",
        "max_error": ("Largest error", unit),
        "ridge_mae": ("MAE of ridge", unit),
        "mean_mae": ("MAE of the training mean", unit),
    }
    result.add_table(
        "folds", f"{MODEL} in each split and fold", columns, rows, "Means over the seeds."
    )


STUDY = CrossValidation()
