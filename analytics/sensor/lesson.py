"""What a sensor is to learn, and the one way in which it is learnt from the start of a log."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.gauge.faults import Fault, find_faults
from analytics.gauge.reading import between_samples
from analytics.logs.channels.readings import measured
from analytics.logs.channels.roles import ROLES
from analytics.logs.facts import Facts
from analytics.logs.log import Log, Period
from analytics.progress import Progress, silent
from analytics.sensor.agreement import mixture_for
from analytics.sensor.committee import Committee
from analytics.sensor.correction import with_errors_taken_off
from analytics.sensor.design import design
from analytics.sensor.ground import on_other_ground
from analytics.sensor.members import Effort
from analytics.sensor.saved import Sensor
from analytics.sensor.soil_setting import SoilSetting
from analytics.sensor.training import FEWEST_ROWS, train_panel
from analytics.sensor.transfer import as_it_was, borrowed_slopes, check_start

# Of a longer log only the newest rows are learnt from: so many for each row that models see.
HISTORY_PER_EXAMPLE = 10


class Lesson(BaseModel):
    model_config = ConfigDict(frozen=True)

    target: str
    inputs: tuple[str, ...]
    # Periods in which the target is not to be believed.
    faults: tuple[Period, ...]
    # Offsets and drifts that are taken off it instead.
    corrections: tuple[Fault, ...] = ()
    effort: Effort
    facts: Facts = Facts()
    seed: int = 0

    def readings(self, log: Log) -> Floats:
        """The target as it is to be learnt."""
        corrected, _ = with_errors_taken_off(log, self.facts, self.corrections)
        return healthy(corrected, self.target, self.faults)

    def learn(
        self,
        log: Log,
        stop: int,
        *,
        start: Sensor | None = None,
        every_loss: bool = True,
        progress: Progress = silent,
    ) -> Committee:
        """From the rows before `stop`, and none after."""
        target = self.readings(log.rows(slice(stop)))
        known = np.flatnonzero(np.isfinite(target))
        if len(known) < FEWEST_ROWS or not np.ptp(target[known]):
            raise InputError(
                f'"{self.target}" has too few healthy, varying readings to learn from: '
                f"{len(known)} in the first {stop:,} rows."
            )
        rows = slice(known[-HISTORY_PER_EXAMPLE * self.effort.rows :][0], known[-1] + 1)
        seen, target, channel = log.rows(rows), target[rows], log.channel(self.target)
        mixture, setting = mixture_for(channel, seen, self.facts), SoilSetting.of(seen, channel)
        density = mixture.density(channel, target) / mixture.gauge.water if mixture else None
        if setting:
            target = target / setting.factor(seen)
        fitted = design(seen, self.inputs, target, channel.role)
        if density is not None:
            fitted = on_other_ground(fitted, seen, target, density)
        borrowed, inherited = None, {}
        if start:
            check_start(start, channel)
            borrowed = borrowed_slopes(start, fitted.features)
            inherited = as_it_was(start, fitted.features, channel)
        panel = train_panel(fitted, target, self.effort, self.seed, every_loss, borrowed, progress)
        return Committee(panel, inherited, setting)


def healthy(log: Log, name: str, faults: Sequence[Period]) -> Floats:
    """A channel as measured, NaN in the periods of the `faults` and between a gauge's samples."""
    blank = log.within(faults) | between_samples(log, log.channel(name))
    return np.where(blank, np.nan, measured(log, name))


def gauge_faults(log: Log, target: str, facts: Facts) -> list[Fault]:
    """The density gauge's faults, if the target comes from that gauge."""
    role = log.channel(target).role
    return find_faults(log, facts) if role and ROLES[role].gauge else []
