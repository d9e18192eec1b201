"""What a worker learns about each channel of a log, so that no page has to read the log."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from analytics.logs.channels.derive import derive
from analytics.logs.channels.evidence import Suggestion
from analytics.logs.channels.facts import resolve_facts
from analytics.logs.channels.understand import Correction, suggest
from analytics.logs.cleaning.quality import ChannelQuality, channel_quality
from analytics.logs.cleaning.recipe import Cleaning, Stages
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log
from analytics.logs.overview import Series, write_overview
from analytics.progress import Progress
from analytics.results.words import quoted
from analytics.selection.derived import derived_channels

# Raw against cleaned is shown a stretch of this many rows at a time.
STRETCH_ROWS = 600
MOST_STRETCHES = 30


class ChannelSurvey(BaseModel):
    channel: Channel
    reason: str
    question: str
    # Why it counts as derived from the density gauge; empty if it does not.
    from_gauge: str
    lowest: float | None
    highest: float | None
    quality: ChannelQuality
    cleaning: Cleaning
    # The stretches that cleaning changes most, busiest first, by number.
    stretches: list[int]

    @property
    def trouble(self) -> int:
        """How many of its rows are missing, impossible or a spike."""
        counts = self.quality
        return counts.missing + counts.sentinels + counts.out_of_range + counts.spikes


class Survey(BaseModel):
    format: Literal[1] = 1
    channels: dict[str, ChannelSurvey]
    facts_used: str
    gaps: int
    gap_length: float

    @property
    def by_interest(self) -> list[ChannelSurvey]:
        """The channels that come from the gauge, those that have a role, and then the rest."""
        return sorted(self.channels.values(), key=lambda c: (not c.from_gauge, not c.channel.role))

    @property
    def logged(self) -> list[ChannelSurvey]:
        return [each for each in self.channels.values() if not each.channel.computed_from]

    def total(self, count: str) -> int:
        """One of ChannelQuality's counts, over all logged channels."""
        return sum(getattr(each.quality, count) for each in self.logged)

    @property
    def usable_share(self) -> float:
        return 1 - sum(each.trouble for each in self.logged) / self.total("rows")


def survey_log(
    stored: Log,
    corrections: Mapping[str, Correction],
    facts: Facts,
    overview: Path,
    progress: Progress,
) -> Survey:
    """Also writes the overview, in the same pass over the columns."""
    progress(0, "Recognising channels")
    suggestions = {each.channel.name: each for each in suggest(stored, corrections)}
    log = derive(replace(stored, channels=tuple(s.channel for s in suggestions.values())), facts)
    from_gauge = derived_channels(log, None)
    with_roles = [channel for channel in log.channels if channel.role]
    channels = {}

    def examined() -> Iterator[Series]:
        for done, channel in enumerate(log.channels):
            progress(done / len(log.channels), "Checking channels")
            name = channel.name
            # Cleaning a channel needs its own column, and of the others only their roles.
            few = tuple(dict.fromkeys([channel, *with_roles]))
            narrow = replace(log, channels=few, columns={name: log.columns[name]})
            cleaning = Cleaning.fit(narrow, [name])
            stages = cleaning.stages(narrow, name)
            suggestion = suggestions.get(name) or _computed(channel)
            channels[name] = ChannelSurvey(
                channel=channel,
                reason=suggestion.reason,
                question=suggestion.question,
                from_gauge=from_gauge.get(name, ""),
                lowest=_finite(float(np.fmin.reduce(stages.possible))),
                highest=_finite(float(np.fmax.reduce(stages.possible))),
                quality=channel_quality(narrow, cleaning, stages),
                cleaning=cleaning,
                stretches=_busiest_stretches(stages),
            )
            yield Series(name, stages.raw, np.isfinite(stages.raw) & np.isnan(stages.possible))

    write_overview(log.time, examined(), overview)
    pauses = [log.time[rows.start] - log.time[rows.start - 1] for rows in log.segments()[1:]]
    has_computed = len(log.channels) > len(suggestions)
    return Survey(
        channels=channels,
        facts_used=resolve_facts(log, facts).sentence() if has_computed else "",
        gaps=len(pauses),
        gap_length=sum(pauses),
    )


def _computed(channel: Channel) -> Suggestion:
    sources = quoted(channel.computed_from)
    return Suggestion(channel=channel, reason=f"Computed from {sources}.")


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _busiest_stretches(stages: Stages) -> list[int]:
    """A reading that was removed is more worth a look than any number of empty cells filled."""
    removed = np.isfinite(stages.raw) & np.isnan(stages.despiked)
    # A long outage is left empty, and so has nothing to show.
    rows = np.flatnonzero((removed | np.isnan(stages.raw)) & np.isfinite(stages.repaired))
    counts = np.bincount(rows // STRETCH_ROWS, np.where(removed[rows], STRETCH_ROWS, 1))
    busiest = np.argsort(-counts, kind="stable")[:MOST_STRETCHES]
    return [int(stretch) for stretch in busiest if counts[stretch]]
