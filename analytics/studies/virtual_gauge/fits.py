"""The sensor study's independent pieces of work."""

import numpy as np

from analytics.errors import InputError
from analytics.gauge.fault import Fault
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.progress import Progress
from analytics.sensor.choice import choose_inputs
from analytics.sensor.lesson import Lesson, gauge_faults
from analytics.sensor.saved import load_sensor
from analytics.series import thinned
from analytics.studies.fit import Fit, Outcome, StudyData

MOST_VALIDATION_ROWS = 10_000
# The training rows are cut into so many blocks, and these are validated on.
BLOCKS = 5
VALIDATED = (2, 3, 4)


class CheckGauge(Fit):
    """The faults that the rows before `stop` show."""

    target: str
    facts: Facts
    ignore: tuple[str, ...]
    stop: int

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        log = data.log.rows(slice(self.stop))
        # An instrument that the engineer does not trust is no witness against the gauge.
        ignored = {c.name for c in map(log.channel, self.ignore) if c.role not in GAUGE_ROLES}
        faults = gauge_faults(log.without(ignored - {self.target}), self.target, self.facts)
        biased = log.within(fault for fault in faults if not fault.is_outage).sum()
        mostly_biased = bool(biased > np.count_nonzero(~log.within(faults)))
        return Outcome(
            {"faults": [fault.model_dump() for fault in faults], "mostly_biased": mostly_biased}
        )


class ChooseInputs(Fit):
    target: str
    inputs: tuple[str, ...]
    ignore: tuple[str, ...]
    stop: int

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        log = data.log.rows(slice(self.stop))
        screening = choose_inputs(log, self.target, self.inputs, self.ignore)
        return Outcome(screening.model_dump())


class Validate(Fit):
    """Every candidate's estimates of one block of the healthy rows, learnt from those before it."""

    lesson: Lesson
    stop: int
    gap: int
    block: int

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        start = load_sensor(data.model) if data.model else None
        target = self.lesson.readings(data.log.rows(slice(self.stop)))
        block = np.array_split(np.flatnonzero(np.isfinite(target)), BLOCKS)[self.block]
        if not len(rows := thinned(block, MOST_VALIDATION_ROWS)):
            return Outcome()
        stop = max(0, int(rows[0]) - self.gap)
        try:
            committee = self.lesson.learn(
                data.log, stop, start=start, every_loss=False, progress=progress
            )
        except InputError:
            # The later blocks have more to learn from.
            return Outcome()
        opinions = committee.opinions(data.log, rows)
        return Outcome(arrays=opinions.to_arrays() | {"measured": target[rows]})


class Train(Fit):
    """All candidates, learnt from the rows before `stop`, and their estimates from `first` on."""

    lesson: Lesson
    stop: int
    first: int | None = None

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        start = load_sensor(data.model) if data.model else None
        committee = self.lesson.learn(data.log, self.stop, start=start, progress=progress)
        if self.first is None:
            return Outcome(model=committee.to_file("committee", {}).to_bytes())
        opinions = committee.opinions(data.log, np.arange(self.first, len(data.log)))
        return Outcome(arrays=opinions.to_arrays())


def faults_of(check: Outcome) -> tuple[Fault, ...]:
    return tuple(Fault.model_validate(fault) for fault in check.values["faults"])


def corrections_of(check: Outcome) -> tuple[Fault, ...]:
    """Offsets and drifts are corrected, not left out, if they take more rows than are healthy."""
    biases = tuple(fault for fault in faults_of(check) if not fault.is_outage)
    return biases if check.values["mostly_biased"] else ()
