"""Checks what a header claims against the channel's values."""

import math
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from analytics.arrays import Floats
from analytics.logs.channels.roles import ROLES, Role
from analytics.logs.channels.sentinels import ordinary_sample
from analytics.logs.channels.units import conversion, known_unit
from analytics.logs.log import Channel

# Roles that are logged with either sign, and are positive at work.
_EITHER_SIGN = ("vacuum", "cutter_depth")
_LAST = 10**6
_NEGATIVE = " It is logged as negative."


class Suggestion(BaseModel):
    channel: Channel
    reason: str
    # What the engineer should confirm; empty if nothing is in doubt.
    question: str = ""
    # Where two channels claim a role, the lower rank has it.
    rank: tuple[int, ...] = (_LAST,)


@dataclass(frozen=True)
class Evidence:
    """`working` is the size of a reading with the plant running, or 0 if it never ran."""

    working: float = 0
    negative: bool = False

    @classmethod
    def of(cls, values: Floats) -> Evidence:
        sample = ordinary_sample(values)
        sample = sample[sample != 0]
        if not len(sample):
            return cls()
        low, high = np.quantile(sample, [0.05, 0.95])
        return cls(float(max(-low, high)), bool(-low > high))


def weigh(
    claimed: Channel,
    evidence: Evidence,
    rank: tuple[int, ...],
    *,
    role_is_sure: bool,
    unit_is_sure: bool,
    sign: int | None,
) -> Suggestion:
    """The claimed channel with its unit and scale settled, or without a role if it cannot be."""
    role = ROLES[claimed.role or ""]
    label = role.label.lower()
    reason = "Set by the engineer." if role_is_sure else f"Its header reads as {label}."
    stated = known_unit(claimed.unit) or claimed.unit
    if not role.unit or not (stated or role.usual_units):
        return Suggestion(channel=claimed, reason=reason, rank=rank)

    unit, doubt = (stated, "") if unit_is_sure else _settle_unit(role, stated, evidence.working)
    if role_is_sure and not unit:
        unit, doubt = role.unit, f"Its unit is not clear. Is it {role.unit}?"
    factor = conversion(unit, role.unit) if unit else None
    if factor is None:
        misfit = f"its unit, {stated}, and its values" if stated else "its values"
        reason = f"Its header reads as {label}, but {misfit} do not fit that."
        return Suggestion(channel=Channel(name=claimed.name, unit=stated), reason=reason)

    if sign is None:
        sign = -1 if role.name in _EITHER_SIGN and evidence.negative else 1
    if unit != stated:
        reason += f" Values of about {evidence.working:.4g} suggest {unit}."
    if sign < 0:
        reason += _NEGATIVE
    # A density's size leaves no doubt about its unit.
    doubted = stated if unit != stated and role.low <= 0 else None
    settled = {"unit": unit, "scale": sign * factor, "doubted_unit": doubted}
    channel = claimed.model_copy(update=settled)
    # A channel that never ran gives way to one that did.
    idle = not evidence.working and not role_is_sure
    return Suggestion(channel=channel, reason=reason, question=doubt, rank=(int(idle), *rank))


def signed_at_work(vacuum: Suggestion, values: Floats, flow: Floats) -> Suggestion:
    """Signed by the rows with flow, since a stopped pump under water reads the other way."""
    pumping = Evidence.of(values[flow > Evidence.of(flow).working / 2])
    if not pumping.working:
        return vacuum
    scale = math.copysign(vacuum.channel.scale, -1 if pumping.negative else 1)
    reason = vacuum.reason.removesuffix(_NEGATIVE) + (_NEGATIVE if pumping.negative else "")
    channel = vacuum.channel.model_copy(update={"scale": scale})
    return vacuum.model_copy(update={"channel": channel, "reason": reason})


def _settle_unit(role: Role, stated: str, working: float) -> tuple[str, str]:
    """The unit that label and values agree on, or "", and a question if it is a guess."""
    fitting = [unit for unit in role.usual_units if _is_usual(role, unit, working)]
    if not stated:
        if not fitting:
            # An idle plant's readings are too small to tell the unit by.
            idle = _standard(role, role.usual_units[0], working) < role.usual_low
            fitting = list(role.usual_units[:1]) if idle and role.low <= 0 else []
        certain = role.low > 0 or role.unit in ("rpm", "deg", "%")
        unit = fitting[0] if fitting else ""
        return unit, "" if certain else f"The file gives no unit. Is it {unit}?"

    size = _standard(role, stated, working)
    if math.isnan(size):
        # Torque labelled as a force is a slip that Chinese exports often have.
        slip = known_unit(f"{stated}m") == role.unit
        return (role.unit, f"It is labelled {stated}. Is it {role.unit}?") if slip else ("", "")
    if not working or max(role.low, 0) <= size <= max(role.high, 0):
        return stated, ""
    if fitting:
        return fitting[
            0
        ], f"It is labelled {stated}, which its values rule out. Is it {fitting[0]}?"
    return "", ""


def _standard(role: Role, unit: str, value: float) -> float:
    return value * (conversion(unit, role.unit) or math.nan)


def _is_usual(role: Role, unit: str, working: float) -> bool:
    return role.usual_low <= _standard(role, unit, working) <= role.usual_high
