"""Units as headers spell them, and conversion between them."""

import re
import unicodedata
from functools import cache
from typing import Any

from analytics.logs.channels.roles import ROLES, read_table

_UNITS = {row["unit"]: row for row in read_table("units.csv")}
_NO_UNIT = {"", "null", "none", "-", "--", "n/a", "na", "arb", "?"}
# Names with at most a one-digit power: pint would evaluate any arithmetic that it is given.
_PLAIN_UNIT = re.compile(r"[^\W\d]{1,24}(\^?[23])?([/*· ][^\W\d]{1,24}(\^?[23])?){0,3}")


def _key(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s^]", "", re.sub(r"[ _]per[ _]|_", "/", plain))


_SPELLINGS = {
    _key(spelling): unit
    for unit, row in _UNITS.items()
    for spelling in (unit, *row["spellings"].split("|"))
    if spelling
}


def known_unit(text: str) -> str | None:
    """The proper spelling of a unit in units.csv."""
    return _SPELLINGS.get(_key(text)) or _SPELLINGS.get(_key(text).replace("/", ""))


def standard_unit(text: str) -> str:
    """The standard unit of this one's kind, or "" if it is not listed."""
    listed = known_unit(text)
    return _UNITS[listed]["standard"] if listed else ""


def tidy_unit(text: str) -> str:
    """A unit as the file gives it, without placeholders such as "null"."""
    return "" if _key(text) in _NO_UNIT else text.strip()


def unit_choices(role: str) -> list[str]:
    """The listed units that a channel with this role can be in."""
    own = _UNITS.get(ROLES[role].unit)
    return [unit for unit, row in _UNITS.items() if own and row["standard"] == own["standard"]]


def conversion(unit: str, standard: str) -> float | None:
    """What to multiply by to get `standard`; None for an unknown unit or another kind of unit.

    Building pint's registry would slow the start of every command, and its cache is a folder of
    pickles. So units.csv keeps pint's factors for the usual units, and a test holds them to it.
    """
    wanted = _UNITS[standard]
    if listed := known_unit(unit):
        row = _UNITS[listed]
        same_kind = row["standard"] == wanted["standard"]
        return float(row["factor"]) / float(wanted["factor"]) if same_kind else None
    plain = unicodedata.normalize("NFKC", unit)
    if not _PLAIN_UNIT.fullmatch(plain):
        return None
    return pint_factor(re.sub(r"\^?([23])", r"**\1", plain), wanted["pint"])


def pint_factor(unit: str, standard: str) -> float | None:
    import pint

    try:
        return float(_registry().Quantity(1.0, unit).to(standard).magnitude)
    except pint.PintError, ValueError:
        return None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
