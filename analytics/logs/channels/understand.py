"""Gives a log's channels their roles and units, and adds the channels that follow from them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from analytics.errors import InputError
from analytics.logs.channels import headers
from analytics.logs.channels.derive import derive
from analytics.logs.channels.evidence import Evidence, Suggestion, signed_at_work, weigh
from analytics.logs.channels.roles import ROLES, read_table
from analytics.logs.channels.units import conversion, known_unit, tidy_unit, unit_choices
from analytics.logs.facts import Facts
from analytics.logs.log import Channel, Log

_DQM = {row["header"]: row for row in read_table("dqm.csv")}


class Correction(BaseModel):
    """What the engineer says of a channel. None leaves the suggestion; role "" means no role."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    role: str | None = Field(None, max_length=60)
    unit: str | None = Field(None, max_length=60)
    # -1 for a vacuum or a depth that is logged as negative.
    sign: Literal[1, -1] | None = None


def understand(
    log: Log,
    corrections: Mapping[str, Correction] = {},
    facts: Facts = Facts(),  # noqa: B008 (frozen)
) -> Log:
    """Corrections are by header. Those for channels that this log lacks are passed over."""
    channels = tuple(suggestion.channel for suggestion in suggest(log, corrections))
    return derive(replace(log, channels=channels), facts)


def suggest(log: Log, corrections: Mapping[str, Correction] = {}) -> list[Suggestion]:
    """Each logged channel's role and unit, with the reason and any open question."""
    logged = [channel for channel in log.channels if not channel.computed_from]
    is_dqm = {"slurry_velocity", "slurry_density"} <= set(log.names)
    claims = {
        channel.name: _claims(log, channel, corrections.get(channel.name, Correction()), is_dqm)
        for channel in logged
    }
    holders: dict[str, str] = {}
    settled: dict[str, Suggestion] = {}
    for name in sorted(claims, key=lambda name: claims[name][0].rank):
        settled[name] = _first_free(claims[name], holders)
        role = settled[name].channel.role
        if role and not ROLES[role].shared:
            holders[role] = name
    vacuum, meter = holders.get("vacuum"), holders.get("flow_velocity") or holders.get("flow")
    if vacuum and meter and corrections.get(vacuum, Correction()).sign is None:
        settled[vacuum] = signed_at_work(settled[vacuum], log.columns[vacuum], log.columns[meter])
    return [settled[channel.name] for channel in logged]


def _first_free(claims: list[Suggestion], holders: Mapping[str, str]) -> Suggestion:
    """A channel's last claim is to no role, so it is always free."""
    free = next(claim for claim in claims if claim.channel.role not in holders)
    wanted = claims[0].channel.role or ""
    if wanted not in holders:
        return free
    reason = f'"{holders[wanted]}" is already the {ROLES[wanted].label.lower()}.'
    return free.model_copy(update={"reason": reason, "question": ""})


def _claims(log: Log, channel: Channel, correction: Correction, is_dqm: bool) -> list[Suggestion]:
    """The roles that a channel could have, the likeliest first, and last of all none."""
    given = tidy_unit(channel.unit) or headers.bracketed_unit(channel.name)
    dqm = _DQM.get(channel.name, {}) if is_dqm and not correction.unit else {}
    stated = correction.unit or given or dqm.get("unit", "")
    plain = Channel(name=channel.name, unit=known_unit(stated) or stated)
    if correction.role == "":
        return [Suggestion(channel=plain, reason="Set by the engineer.")]

    found = headers.matches(channel.name, stated)
    if correction.role:
        check_correction(channel.name, correction.role, correction.unit)
        found = [headers.Match(correction.role, found[0].unit if found else "", (-1, 0))]
    if not found:
        return [Suggestion(channel=plain, reason="Its header names nothing that Cutterhead knows.")]

    values = log.columns[channel.name]
    # What is worked out from a dead gauge lies far below zero, and says nothing of the channel.
    evidence = Evidence.of(values[values > 0] if ROLES[found[0].role].gauge else values)
    weighed = [
        weigh(
            plain.model_copy(update={"role": match.role, "unit": plain.unit or match.unit}),
            evidence,
            match.rank,
            role_is_sure=bool(correction.role),
            unit_is_sure=bool(correction.unit),
            sign=correction.sign,
        )
        for match in found
    ]
    accepted = [claim for claim in weighed if claim.channel.role]
    if accepted and dqm.get("question"):
        accepted[0] = accepted[0].model_copy(update={"question": dqm["question"]})
    return [*accepted, Suggestion(channel=plain, reason=weighed[0].reason)]


def check_correction(name: str, role: str, unit: str | None) -> None:
    if role not in ROLES:
        raise InputError(f'"{name}": there is no role "{role}". The roles are: {", ".join(ROLES)}.')
    if unit and ROLES[role].unit and conversion(unit, ROLES[role].unit) is None:
        raise InputError(
            f'"{name}": {ROLES[role].label.lower()} cannot be in "{unit}". '
            f"Use one of: {', '.join(unit_choices(role))}."
        )
