"""Choosing a model's inputs, and learning how to clean them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import BaseModel

from analytics.arrays import Floats
from analytics.evaluation.splits import Span, rows_of
from analytics.logs.channels.readings import measured
from analytics.logs.channels.roles import counterpart
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import Log
from analytics.progress import Progress
from analytics.selection.delays import correlations
from analytics.selection.mechanism import Screening, screen
from analytics.selection.pca_correlation import PcaChoice, pca_correlation
from analytics.selection.sample import readings, stretches
from analytics.series import thinned, without_extremes
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.regression.excerpt import Excerpt, excerpt_of
from analytics.studies.regression.papers import Paper, paper_inputs

SAMPLE_ROWS = 16_000
CLEANING_ROWS = 100_000
PLOTTED_ROWS = 1200
FEWEST_IN_MATRIX, MOST_IN_MATRIX = 12, 24


class Candidate(BaseModel):
    channel: str
    used: bool
    reason: str
    correlation: float
    delay: int
    minimum: float
    mean: float
    maximum: float


class Choice(BaseModel):
    cleaning: Cleaning
    excluded: dict[str, str]
    # Inputs that derive from the gauge or the target, and the paper's inputs that the log lacks.
    leaks: list[str]
    absent: list[str] = []
    # The inputs first, and the strongest first.
    candidates: list[Candidate] = []
    variance_shares: list[float] = []
    components: int = 0
    # PC1, PC2 and the target; and correlations among the first candidates, then the target.
    scores: list[list[float]] = []
    matrix: list[list[float]] = []

    @property
    def headers(self) -> list[str]:
        """The logged channels behind the inputs."""
        channels = [rule.channel for rule in self.cleaning.channels]
        return list(dict.fromkeys(n for c in channels for n in c.sources))


class ChooseAll(Fit):
    """No mechanism step and no selection: every channel, unless it gives the answer away."""

    target: str
    excerpt: Excerpt = ()
    spans: tuple[Span, ...]
    inputs: tuple[str, ...]
    ignore: tuple[str, ...]
    published: bool

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        progress(0, "Screening channels")
        choice = self.choose(data, self.rows(data), progress)
        return Outcome(choice.model_dump(mode="json"))

    def rows(self, data: StudyData) -> Log:
        log, spans = excerpt_of(data.log, self.excerpt), self.spans
        return log.rows(slice(*spans[0]) if len(spans) == 1 else rows_of(spans))

    def choose(self, data: StudyData, log: Log, progress: Progress) -> Choice:
        screening = screen(log, self.target, inputs=self.inputs, ignore=self.ignore, published=True)
        excluded = screening.excluded
        if not (self.published or self.inputs):
            computed = {c.name: "Redundant: computed." for c in log.channels if c.computed_from}
            leaks = dict.fromkeys(screening.leaks, "Derives from the density gauge or the target.")
            excluded = computed | leaks | excluded
        names = [name for name in screening.candidates if name not in excluded]
        return Choice(
            cleaning=fit_cleaning(log, names, published=self.published, features=False),
            excluded=excluded,
            leaks=[name for name in screening.leaks if name in names],
        )


class Choose(ChooseAll):
    """The mechanism step, PCA and correlation. Inputs that are given are all kept."""

    # Whose own inputs to start from, if `published`.
    paper: Paper | None
    threshold: float
    window: int
    limit: int
    # Leave out what the test log lacks.
    for_test_log: bool

    def choose(self, data: StudyData, log: Log, progress: Progress) -> Choice:
        own, absent = paper_inputs(log, self.paper, self.target) if self.paper else ([], [])
        screening = self._screen(data, log, own)
        progress(0.4, "Correlating channels with the target")
        names = screening.candidates
        table, target, segments = _sample(log, names, self.target)
        summaries, tamed = _summarise(table)
        found = pca_correlation(
            [log.channel(name) for name in names],
            tamed,
            target,
            segments,
            threshold=self.threshold,
            longest_delay=self.window - 1,
            limit=self.limit,
            published=self.published,
        )
        if self.inputs or (own and self.paper == "physics-assisted"):
            why = "Asked for." if self.inputs else "One of the paper's inputs."
            found = replace(found, chosen=list(range(len(names))), reasons=[why] * len(names))

        progress(0.8, "Learning how to clean the inputs")
        kept = [names[column] for column in sorted(found.chosen)]
        dropped = {n: why for n, why in zip(names, found.reasons, strict=True) if n not in kept}
        features = self.paper != "pca-lstm"
        return Choice(
            cleaning=fit_cleaning(log, kept, published=self.published, features=features),
            excluded=screening.excluded | dropped,
            leaks=[name for name in screening.leaks if name in kept],
            absent=[] if self.inputs else absent,
            **_evidence(found, names, summaries, target[np.isfinite(target)]),
        )

    def _screen(self, data: StudyData, log: Log, own: list[str]) -> Screening:
        other = data.test_log if self.for_test_log else None
        lacking = [c.name for c in log.channels if other and not counterpart(c, other)]
        ignore = [*self.ignore, *lacking]
        screening = screen(log, self.target, inputs=self.inputs or own, ignore=ignore)
        if own and not self.inputs:
            unlisted = screening.excluded.keys() - {log.channel(name).name for name in ignore}
            screening.excluded |= dict.fromkeys(sorted(unlisted), "Not one of the paper's inputs.")
        screening.excluded |= dict.fromkeys(lacking, "The test log does not have it.")
        return screening


def fit_cleaning(log: Log, names: Iterable[str], *, published: bool, features: bool) -> Cleaning:
    sample = log.rows(stretches(np.arange(len(log)), CLEANING_ROWS))
    return Cleaning.fit(sample, names, published=published, features=features)


def _sample(log: Log, names: list[str], target: str) -> tuple[Floats, Floats, list[slice]]:
    """The channels, the target and the segments, on a bounded number of rows."""
    values = measured(log, target)
    rows = stretches(np.arange(len(log)), SAMPLE_ROWS)
    if np.isnan(values[rows]).all():
        rows = stretches(np.flatnonzero(np.isfinite(values)), SAMPLE_ROWS)
    table = np.column_stack([readings(log, name, rows) for name in names])
    return table, values[rows], log.rows(rows).segments()


def _summarise(table: Floats) -> tuple[list[dict[str, float]], Floats]:
    """Each column's range and mean, and the columns with their wildest readings pulled in."""
    summaries, tamed = [], table.astype(np.float32)
    for index, column in enumerate(table.T):
        present = column[np.isfinite(column)] if np.isfinite(column).any() else np.zeros(1)
        summaries.append(
            {"minimum": present.min(), "mean": present.mean(), "maximum": present.max()}
        )
        tamed[:, index] = without_extremes(column)
    return summaries, tamed


def _evidence(
    found: PcaChoice, names: list[str], summaries: list[dict[str, float]], target: Floats
) -> dict[str, Any]:
    """The fields of a Choice that the page shows it by."""
    strength = np.abs(found.delays.correlations)
    order = sorted(range(len(names)), key=lambda c: (c not in found.chosen, -strength[c]))
    shown = order[: min(MOST_IN_MATRIX, max(len(found.chosen), FEWEST_IN_MATRIX))]
    table = np.column_stack([found.standard[:, shown], target])
    plotted = thinned(np.arange(len(target)), PLOTTED_ROWS)
    scores = found.standard[plotted] @ found.pca.axes[:, :2]
    return {
        "candidates": [
            Candidate(
                channel=names[column],
                used=column in found.chosen,
                reason=found.reasons[column],
                correlation=found.delays.correlations[column],
                delay=found.delays.rows[column],
                **summaries[column],
            )
            for column in order
        ],
        "variance_shares": found.pca.shares.tolist(),
        "components": found.components,
        "scores": [*scores.T.tolist(), target[plotted].tolist()],
        "matrix": [correlations(table, column).tolist() for column in table.T],
    }
