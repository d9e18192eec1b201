"""What the fits show once they are put together: the blend, its held-out record and its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.errors import InputError
from analytics.evaluation.metrics import MEAN, Scores, score
from analytics.logs.channels.readings import measured
from analytics.logs.channels.roles import is_dredger
from analytics.logs.log import Channel, Log, Period
from analytics.production.signals import row_seconds
from analytics.sensor.blend import Blend, Estimates, Verdict, best_baseline, fit_blend, judge
from analytics.sensor.committee import joined
from analytics.sensor.lesson import healthy
from analytics.sensor.opinions import Opinions
from analytics.series import thinned
from analytics.studies.fit import Outcome
from analytics.studies.virtual_gauge.fits import MOST_VALIDATION_ROWS

FEWEST_ROWS = 12
SHORTEST_TEST = 1800  # s


@dataclass(frozen=True)
class Trial:
    """`log` holds the held-out rows, and `held_out` every candidate's estimates of them."""

    log: Log
    target: Channel
    faults: Sequence[Period]
    held_out: Opinions
    validation: Opinions
    validation_measured: Floats

    @classmethod
    def of(
        cls,
        log: Log,
        target: Channel,
        faults: Sequence[Period],
        trained: Outcome,
        folds: Sequence[Outcome],
    ) -> Trial:
        scored = [fold.arrays for fold in folds if fold.arrays]
        if sum(len(arrays["measured"]) for arrays in scored) < FEWEST_ROWS:
            raise InputError(
                f'"{target.name}" has too few healthy readings, spread over the training rows, to '
                "validate a sensor on. Use a longer log, or a larger training share."
            )
        held_out = Opinions.from_arrays(trained.arrays)
        validation = joined(Opinions.from_arrays(arrays) for arrays in scored)
        wanted = np.concatenate([arrays["measured"] for arrays in scored])
        return cls(log, target, faults, held_out, validation.among(held_out.estimates), wanted)

    @cached_property
    def measured(self) -> Floats:
        return measured(self.log, self.target.name)

    @cached_property
    def healthy(self) -> Mask:
        return np.isfinite(healthy(self.log, self.target.name, self.faults))

    @cached_property
    def blend(self) -> Blend:
        """Chosen on the rolling validation alone."""
        return fit_blend(self.validation, self.validation_measured)

    @cached_property
    def estimates(self) -> Estimates:
        return self.blend.apply(self.held_out)

    @cached_property
    def judged(self) -> tuple[Opinions, Floats]:
        """The held-out rows with a healthy gauge, or the validation rows if there are too few."""
        if self.is_tested:
            return self.held_out.at(self.healthy), self.measured[self.healthy]
        return self.validation, self.validation_measured

    @property
    def is_tested(self) -> bool:
        return bool(self.healthy.sum() >= FEWEST_ROWS)

    @cached_property
    def scores(self) -> Scores:
        opinions, wanted = self.judged
        return score(wanted, self.blend.apply(opinions).estimate)

    @cached_property
    def scores_of_mean(self) -> Scores:
        opinions, wanted = self.judged
        return score(wanted, opinions.estimates[MEAN])

    @cached_property
    def coverage(self) -> float:
        opinions, wanted = self.judged
        return float(self.blend.apply(opinions).cover(wanted).mean())

    @cached_property
    def verdict(self) -> Verdict:
        verdict = judge(self.blend, *self.judged)
        return "indicative" if verdict == "fit for use" and self.is_brief else verdict

    @property
    def is_brief(self) -> bool:
        """Whether a dredger's sensor was judged on too few swings to be billed by."""
        timed = is_dredger(self.log) and self.log.clock.kind != "rows"
        seconds = row_seconds(self.log) @ ~self.log.within(self.faults)
        return bool(timed and self.is_tested and seconds < SHORTEST_TEST)

    def final_blend(self, candidates: Sequence[str]) -> Blend:
        """For the sensor that is saved, the held-out rows are one more block of validation."""
        rows = thinned(np.flatnonzero(self.healthy), 2 * MOST_VALIDATION_ROWS)
        opinions = joined([self.validation, self.held_out.at(rows)]).among(candidates)
        wanted = np.concatenate([self.validation_measured, self.measured[rows]])
        return (best_baseline if self.verdict == "no skill" else fit_blend)(opinions, wanted)
