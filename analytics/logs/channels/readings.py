"""Readings as logged, less those that cannot be true."""

import math

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.logs.channels.roles import ROLES, is_dredger, surely_dredger
from analytics.logs.channels.sentinels import is_code, sentinels_of
from analytics.logs.channels.units import conversion, known_unit
from analytics.logs.log import Channel, Log


def physical_range(log: Log, channel: Channel) -> tuple[float | None, float | None]:
    """The least and the most that a channel can read, in its own unit; None for no limit."""
    role = ROLES.get(channel.role or "")
    if role is None or not (is_dredger(log) if role.gauge else surely_dredger(log)):
        return None, None
    low, high = sorted((limit - channel.offset) / channel.scale for limit in (role.low, role.high))
    return low if math.isfinite(low) else None, high if math.isfinite(high) else None


def within_limits(
    values: Floats, low: float | None, high: float | None, sentinels: tuple[float, ...]
) -> Floats:
    impossible = is_code(values, sentinels)
    if low is not None:
        impossible |= values < low
    if high is not None:
        impossible |= values > high
    return np.where(impossible, np.nan, values).astype(float, copy=False)


def converted(values: Floats, found: Channel, own: Channel) -> Floats:
    """Another log's channel in the unit of `own`, the training log's.

    Under the same header only a stated unit counts: a guess from an idle hour must change nothing.
    """
    if found.name != own.name:
        factor, offset = found.scale / own.scale, (found.offset - own.offset) / own.scale
    elif found.doubted_unit is None and found.unit not in ("", own.unit, own.doubted_unit):
        factor, offset = _unit_factor(found, own), 0
    else:
        return values
    return within_limits(values, None, None, sentinels_of(values)) * factor + offset


def _unit_factor(found: Channel, own: Channel) -> float:
    if found.role and found.role == own.role and own.unit:
        return abs(found.scale / own.scale)
    theirs, ours = known_unit(found.unit), known_unit(own.unit)
    factor = conversion(theirs, ours) if theirs and ours else 1.0
    if factor is None:
        raise InputError(
            f'"{found.name}" is in {theirs} here, but the model was trained on {ours}. '
            "Convert its values, or correct its unit."
        )
    return factor


def possible(log: Log, channel: Channel) -> Floats:
    """A channel in its own unit, NaN where it is missing, a sentinel or out of range."""
    values = log.columns[channel.name]
    return within_limits(values, *physical_range(log, channel), sentinels_of(values))


def measured(log: Log, name_or_role: str) -> Floats:
    """What a model is judged against: possible readings outside excluded periods, unsmoothed."""
    values = possible(log, log.channel(name_or_role))
    values[log.within(log.excluded)] = np.nan
    return values


def measured_quantity(log: Log, role: str) -> Floats:
    """The measured values of the channel with this role, in the role's standard unit and sign."""
    channel = log.with_role(role)
    if channel is None:
        raise InputError(f"The log has no {ROLES[role].label.lower()} channel.")
    return channel.to_standard(measured(log, channel.name))
