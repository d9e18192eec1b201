"""The heave study's options, and the record that they pick out of a log."""

from typing import Annotated

from pydantic import Field

from analytics.errors import InputError
from analytics.heave.record import Record, record_of
from analytics.logs.channels.target import resolve_target
from analytics.logs.log import Log
from analytics.studies.options import ChannelName, ChannelNames, CommaSeparated, StudyOptions

MOST_INPUTS = 7

Seconds = Annotated[float, Field(ge=0.001, le=600)]


class HeaveOptions(StudyOptions):
    target: ChannelName = Field(
        None, title="Motion", description="The channel to forecast: heave, roll or pitch."
    )
    inputs: ChannelNames = Field(
        [],
        title="Other inputs",
        description="Channels to read beside the motion's own past, such as a wave probe.",
    )
    horizons: Annotated[list[Seconds], CommaSeparated] = Field(
        [],
        max_length=16,
        title="Horizons (s)",
        description="How far ahead to forecast. "
        "If empty, from an eighth to two thirds of the wave period.",
    )
    rate_hz: float | None = Field(
        None,
        ge=0.01,
        le=10_000,
        title="Sample rate (Hz)",
        description="Rows per second, for a log without a clock.",
    )
    compensator_lag: Seconds | None = Field(
        None,
        title="Compensator lag (s)",
        description="From a reading to the compensator's answer. If empty, the shortest horizon.",
    )

    def record(self, log: Log) -> Record:
        only = log.names[0] if len(log.names) == 1 else None
        target = resolve_target(log, self.target or only, "heave")
        ignored = self.ignored(log)
        if target.name in ignored:
            raise InputError(f'"{target.name}" is the target, so it cannot be ignored.')
        named = [] if self.protocol == "published" else [log.channel(name) for name in self.inputs]
        others = [c for c in dict.fromkeys(named) if c != target and c.name not in ignored]
        if len(others) > MOST_INPUTS:
            raise InputError(f"A heave study takes at most {MOST_INPUTS} other inputs.")
        return record_of(log, [target, *others], self.rate_hz, self.train_fraction)

    def horizons_for(self, record: Record) -> list[float]:
        # Horizons that would share a column name are one horizon.
        return sorted({float(f"{each:g}") for each in self.horizons}) or record.default_horizons()

    def judged_horizons(self, record: Record) -> list[float]:
        """The horizons, followed by the compensator's lag if it is not one of them."""
        horizons = self.horizons_for(record)
        return list(dict.fromkeys([*horizons, self.compensator_lag or horizons[0]]))
