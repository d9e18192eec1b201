"""Choosing a model's inputs, and learning how to clean them."""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel

from analytics.arrays import Floats
from analytics.evaluation.splits import Span, rows_of
from analytics.logs.cleaning.readings import measured
from analytics.logs.cleaning.recipe import Cleaning
from analytics.logs.log import Log
from analytics.models.windows import thinned
from analytics.progress import Progress
from analytics.selection.delays import correlations
from analytics.selection.mechanism import Screening, screen
from analytics.selection.pca_correlation import pca_correlation
from analytics.selection.sample import readings, stretches
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.regression.other_log import counterpart
from analytics.studies.regression.papers import Paper, paper_inputs

SAMPLE_ROWS = 16_000
CLEANING_ROWS = 100_000
PLOTTED_ROWS = 1200
MOST_IN_MATRIX = 24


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
        return list(dict.fromkeys(n for c in channels for n in c.computed_from or [c.name]))


class ChooseAll(Fit):
    """No mechanism step and no selection: every channel, unless it gives the answer away."""

    target: str
    spans: tuple[Span, ...]
    inputs: tuple[str, ...]
    ignore: tuple[str, ...]
    published: bool

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        progress(0, "Screening channels")
        choice = self.choose(data, rows_in(data.log, self.spans), progress)
        return Outcome(choice.model_dump(mode="json"))

    def choose(self, data: StudyData, log: Log, progress: Progress) -> Choice:
        screening = screen(log, self.target, inputs=self.inputs, ignore=self.ignore, published=True)
        excluded = screening.excluded
        if not self.published:
            strict = screen(log, self.target, inputs=self.inputs, ignore=self.ignore)
            barred = {*screening.leaks, *(c.name for c in log.channels if c.computed_from)}
            excluded = excluded | {n: why for n, why in strict.excluded.items() if n in barred}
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
        target = measured(log, self.target)
        rows = stretches(np.arange(len(log)), SAMPLE_ROWS)
        if not np.isfinite(target[rows]).any():
            rows = stretches(np.flatnonzero(np.isfinite(target)), SAMPLE_ROWS)
        table = np.column_stack([readings(log, name, rows) for name in names])
        known = target[rows][np.isfinite(target[rows])]
        summaries, tamed = _summarise(table)
        found = pca_correlation(
            [log.channel(name) for name in names],
            tamed,
            target[rows],
            log.rows(rows).segments(),
            threshold=self.threshold,
            longest_delay=self.window - 1,
            limit=self.limit,
            published=self.published,
        )

        fixed = bool(self.inputs or (own and self.paper == "physics-assisted"))
        reasons = [self._why_fixed] * len(names) if fixed else found.reasons
        used = range(len(names)) if fixed else found.chosen
        strength = np.abs(found.delays.correlations)
        order = sorted(range(len(names)), key=lambda c: (c not in used, -strength[c]))
        kept = [names[column] for column in sorted(used)]
        shown = order[: min(MOST_IN_MATRIX, max(len(used), 12))]
        plotted = thinned(np.arange(len(known)), PLOTTED_ROWS)
        progress(0.8, "Learning how to clean the inputs")
        features = self.paper != "pca-lstm"
        return Choice(
            cleaning=fit_cleaning(log, kept, published=self.published, features=features),
            excluded=screening.excluded | {names[c]: reasons[c] for c in order if c not in used},
            leaks=[name for name in screening.leaks if name in kept],
            absent=[] if self.inputs else absent,
            candidates=[
                Candidate(
                    channel=names[c],
                    used=c in used,
                    reason=reasons[c],
                    correlation=found.delays.correlations[c],
                    delay=found.delays.rows[c],
                    **summaries[c],
                )
                for c in order
            ],
            variance_shares=found.pca.shares.tolist(),
            components=found.components,
            scores=[
                *(found.standard[plotted] @ found.pca.axes[:, :2]).T.tolist(),
                known[plotted].tolist(),
            ],
            matrix=_correlation_matrix(np.column_stack([found.standard[:, shown], known])).tolist(),
        )

    @property
    def _why_fixed(self) -> str:
        return "Asked for." if self.inputs else "One of the paper's inputs."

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


def rows_in(log: Log, spans: tuple[Span, ...]) -> Log:
    return log.rows(slice(*spans[0]) if len(spans) == 1 else rows_of(spans))


def fit_cleaning(log: Log, names: Iterable[str], *, published: bool, features: bool) -> Cleaning:
    sample = log.rows(stretches(np.arange(len(log)), CLEANING_ROWS))
    return Cleaning.fit(sample, names, published=published, features=features)


def _summarise(table: Floats) -> tuple[list[dict[str, float]], Floats]:
    """Each column's range and mean, and the columns with their wildest readings pulled in."""
    summaries, tamed = [], table.astype(np.float32)
    for index, column in enumerate(table.T):
        present = column[np.isfinite(column)] if np.isfinite(column).any() else np.zeros(1)
        least, low, high, most = np.quantile(present, [0, 0.002, 0.998, 1])
        summaries.append({"minimum": least, "mean": present.mean(), "maximum": most})
        tamed[:, index] = column.clip(low, high)
    return summaries, tamed


def _correlation_matrix(table: Floats) -> Floats:
    return np.array([correlations(table, column) for column in table.T])
