"""Which channels tell about the target: four methods side by side, and how steady each is."""

from itertools import combinations, pairwise

import numpy as np
from pydantic import Field

from analytics.evaluation.splits import Span
from analytics.logs.channels.target import resolve_target
from analytics.progress import Progress
from analytics.results import charts
from analytics.results.result import Columns, Result
from analytics.results.words import counted, listed, quoted
from analytics.selection.comparison import Comparison, compare
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.options import StudyOptions
from analytics.studies.regression.choice import Choice, Choose
from analytics.studies.regression.choice_report import add_components, add_correlations
from analytics.studies.study import Outcomes, Study, StudyOutput

METHODS = {"pca": "PCA + correlation", "lasso": "Lasso", "mic": "MIC", "rrelieff": "RReliefF"}
WHOLE = "Training rows"
MOST_BARS = 20


class SelectionOptions(StudyOptions):
    max_inputs: int = Field(
        20, ge=1, le=200, title="Most inputs", description="No method chooses more channels."
    )
    longest_delay: int = Field(
        19, ge=0, le=500, title="Longest delay (rows)", description="How far a channel may lead."
    )
    variance_threshold: float = Field(
        0.97, ge=0.5, le=1, title="Variance kept", description="The share that the PCA must keep."
    )
    folds: int = Field(
        4, ge=2, le=10, title="Folds", description="Each leaves out one block of the training rows."
    )


class ChooseByEveryMethod(Fit):
    first: Choose

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        first = self.first
        progress(0, "Screening channels")
        log = first.rows(data)
        choice = first.choose(data, log, progress)
        progress(0.85, "Lasso, MIC and RReliefF")
        names = [candidate.channel for candidate in choice.candidates]
        longest = 0 if first.published else first.window - 1
        comparison = compare(log, first.target, names, longest, first.limit)
        comparison.chosen["pca"] = [c.channel for c in choice.candidates if c.used]
        return Outcome(
            {"choice": choice.model_dump(mode="json"), "comparison": comparison.model_dump()}
        )


class Selection(Study[SelectionOptions]):
    kind = "selection"
    title = "Channel selection"
    question = "Which channels tell about the target, and which only seem to?"
    options = SelectionOptions
    unused = ("seed", "seeds")

    def plan(self, data: StudyData, options: SelectionOptions, done: Outcomes) -> dict[str, Fit]:
        end = round(len(data.log) * options.train_fraction)
        edges = [end * fold // options.folds for fold in range(options.folds + 1)]
        parts: dict[str, tuple[Span, ...]] = {WHOLE: ((0, end),)}
        for fold, (start, stop) in enumerate(pairwise(edges), 1):
            parts[f"Fold {fold}"] = tuple((a, b) for a, b in ((0, start), (stop, end)) if a < b)
        whole = Choose(
            target=resolve_target(data.log, options.target, self.default_target).name,
            spans=parts[WHOLE],
            inputs=tuple(options.inputs),
            ignore=tuple(options.ignore),
            published=options.protocol == "published",
            paper=None,
            threshold=options.variance_threshold,
            window=options.longest_delay + 1,
            limit=options.max_inputs,
            for_test_log=False,
        )
        return {
            label: ChooseByEveryMethod(first=whole.model_copy(update={"spans": spans}))
            for label, spans in parts.items()
        }

    def summarise(self, data: StudyData, options: SelectionOptions, done: Outcomes) -> StudyOutput:
        target = resolve_target(data.log, options.target, self.default_target)
        choice = Choice.model_validate(done[WHOLE].values["choice"])
        found = {label: Comparison(**fit.values["comparison"]) for label, fit in done.items()}
        whole = found.pop(WHOLE)
        folds = list(found.values())
        result = Result(
            title=f"Channels that tell about {target.name}",
            target=target.name,
            unit=target.unit,
            inputs=choice.headers,
            excluded=choice.excluded,
        )
        _add_verdict(result, choice, whole, folds)
        _add_channels(result, data, choice, whole, folds)
        rows = [
            {
                "method": title,
                "count": len(whole.chosen[method]),
                "stability": _stability(folds, method),
                "channels": ", ".join(whole.chosen[method]),
            }
            for method, title in METHODS.items()
        ]
        columns: Columns = {"method": "Method", "count": "Chosen"}
        columns |= {"stability": ("Stability", "%"), "channels": "Channels, the strongest first"}
        note = "Stability: of the channels that either of two folds chose, the share that both did."
        result.add_table("methods", "The methods side by side", columns, rows, note)
        pruned = [f'"{name}" (repeats "{kept}")' for name, kept in whole.twins.items()]
        result.add_figure(
            "lasso_correlations",
            "Correlation among the channels that Lasso chose",
            charts.correlation_matrix(whole.weighted, whole.matrix),
            f"Pruned: {listed(pruned)}." if pruned else "None repeats another.",
        )
        add_components(result, choice)
        add_correlations(result, choice)
        return StudyOutput(result)


def _stability(folds: list[Comparison], method: str) -> float:
    pairs = combinations([set(fold.chosen[method]) for fold in folds], 2)
    return 100 * float(np.mean([len(a & b) / len(a | b) for a, b in pairs]))


def _add_verdict(
    result: Result, choice: Choice, whole: Comparison, folds: list[Comparison]
) -> None:
    used = whole.chosen["pca"]
    agreed = [f'"{n}"' for n in used if all(n in chosen for chosen in whole.chosen.values())]
    steady = [name for name in used if all(name in fold.chosen["pca"] for fold in folds)]
    result.findings = [
        f'To estimate "{result.target}", use {counted(len(used), "channel")}: {quoted(used)}.',
        f"All four methods agree on {listed(agreed) or 'no channel'}.",
        f"{len(steady)} of the {len(used)} are chosen again in all {len(folds)} folds.",
    ]
    if choice.leaks:
        result.findings.append(
            f"{listed(choice.leaks)} would give the answer away: derived from the gauge or target."
        )
    result.add_headline("inputs", len(used), "Channels recommended")
    result.add_headline("agreed", len(agreed), "Chosen by all four methods")
    result.add_headline("stability", _stability(folds, "pca"), "Stability across folds", "%")


def _add_channels(
    result: Result, data: StudyData, choice: Choice, whole: Comparison, folds: list[Comparison]
) -> None:
    picked = {name for chosen in whole.chosen.values() for name in chosen}
    shown = [candidate for candidate in choice.candidates if candidate.channel in picked]
    top = [candidate for candidate in shown if candidate.used][:MOST_BARS]
    strengths = {"Correlation": [candidate.correlation for candidate in top]}
    chart = charts.bars(
        [c.channel for c in top], strengths, "Channel", "Correlation at best delay", horizontal=True
    )
    result.add_figure("strength", "The recommended channels", chart)
    timed = data.log.clock.kind != "rows"
    rows = [
        {
            "channel": c.channel,
            "used": c.used,
            "delay": c.delay * data.log.step if timed else c.delay,
            "correlation": c.correlation,
            **{method: round(scores[c.channel], 3) for method, scores in whole.scores.items()},
            "methods": sum(c.channel in chosen for chosen in whole.chosen.values()),
            "folds": sum(c.channel in fold.chosen["pca"] for fold in folds),
            "reason": c.reason,
        }
        for c in shown
    ]
    columns: Columns = {
        "channel": "Channel",
        "used": "Recommended",
        "delay": ("Best delay", "s" if timed else "rows"),
        "correlation": "Correlation",
        "lasso": "Lasso weight",
        "mic": "MIC",
        "rrelieff": "RReliefF",
        "methods": "Methods (of 4)",
        "folds": f"Folds (of {len(folds)})",
        "reason": "Why",
    }
    result.add_table("channels", "Every channel that a method chose", columns, rows)


STUDY = Selection()
