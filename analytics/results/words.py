"""Numbers, spans and lists as an engineer would write them."""

import math
from collections.abc import Iterable, Sequence
from statistics import median_high

from analytics.logs.clock import DAY, HOUR, Clock

DIGITS = 3
MOST_DECIMALS = 6
# Why a channel was left out, in every study alike.
IGNORED = "Ignored on request."


def decimals(values: Iterable[float]) -> int:
    """The decimals that show a typical one of these values to three significant digits."""
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    return max(0, DIGITS - 1 - math.floor(math.log10(median_high(sizes)))) if sizes else 0


def number(value: float, places: int | None = None) -> str:
    if not math.isfinite(value):
        return "–"
    if places is None:
        places = 0 if isinstance(value, int) else decimals([value])
    if value and (places > MOST_DECIMALS or abs(value) >= 1e12):
        return f"{value:.{DIGITS - 1}e}"
    return f"{value:z,.{min(places, MOST_DECIMALS)}f}"


def quantity(value: float, unit: str) -> str:
    return f"{number(value)}{'' if unit in ('', '%', '°') else ' '}{unit}"


def titled(text: str, unit: str) -> str:
    """An axis title or a column heading."""
    return f"{text} ({unit})" if unit else text


def channel_title(name: str, unit: str) -> str:
    """A header that ends in brackets, or in its unit, has it already."""
    return titled(name, "" if name.endswith((")", "]", f" {unit}")) else unit)


def error_unit(unit: str) -> str:
    """A difference between two percentages is in points."""
    return "points" if unit == "%" else unit


def error_quantity(value: float, unit: str) -> str:
    """An error in a quantity that has this unit."""
    return quantity(value, error_unit(unit))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    for noun, length, least in (("day", DAY, 3), ("hour", HOUR, 1.5), ("minute", 60, 1.5)):
        if seconds >= least * length:
            return f"{round(seconds / length, 1 if seconds < 10 * length else 0):g} {noun}s"
    return "1 second" if seconds == 1 else f"{seconds:.3g} seconds"


def span(clock: Clock, length: float) -> str:
    """A length along a log's time axis: "14 hours", or "3,000 rows" where it has no clock."""
    return counted(round(length), "row") if clock.kind == "rows" else duration(length)


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = (
        list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    )
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(names: Iterable[str], most: int = 6) -> str:
    """Users' own names, listed in quotation marks."""
    return listed([f'"{name}"' for name in names], most)
