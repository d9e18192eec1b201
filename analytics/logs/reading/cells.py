"""What one cell's text is: nothing, a number, a date or time, or words."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Kind = Literal["empty", "number", "stamp", "text"]

MISSING = frozenset(
    {"", "nan", "-nan", "na", "n/a", "n.a.", "#n/a", "null", "(null)", "none", "nat", "-", "--"}
    | {"---", "—", "–", "\\n", "<na>"}
)
_ON = "on true yes open running run aan ja waar ein an wahr 开 是 运行"
_OFF = "off false no closed stopped stop uit nee onwaar aus nein falsch 关 否 停止"
STATES = dict.fromkeys(_ON.split(), 1.0) | dict.fromkeys(_OFF.split(), 0.0)

_PLAIN = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[ed][+-]?\d+)?", re.ASCII | re.I)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?", re.ASCII)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_WITH_UNIT = re.compile(r"([+\-−]?\d[\d.,]{0,30}) ?((?:[^\W\d]|[%°‰])[^\s:,;]{0,11})")
COMPACT_STAMP = r"^((?:19|20)\d\d[01]\d[0-3]\d)[T _-]?([0-2]\d)([0-5]\d)([0-5]\d)"
_STAMP = re.compile(
    r"(?:[^\W\d]{2,9}\.?,? )?(?:"
    r"\d{1,4} ?([-/.年]) ?\d{1,2} ?(?:\1|月) ?\d{1,4}(?![\d.,]\d)"
    r"|\d{1,2}\.?[- /]?[^\W\d]{3,9}\.?[- /,]*\d{2,4}\b"
    r"|[^\W\d]{3,9}\.? \d{1,2},? (?:\d{4}\b|\d\d:)"
    r")|(?:\d{8}[T ]|\d{1,5} days?,? )?\d{1,4}:\d\d|" + COMPACT_STAMP + r"(?!\d)"
)


def tidy(text: str) -> str:
    """Without padding, full-width forms, or the marks by which spreadsheets keep text as text."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return text.strip(" \t\n\0\ufeff").removeprefix("=").strip("\"'")


@lru_cache(maxsize=2**14)
def kind_of(text: str) -> Kind:
    if len(text) != 14 and _PLAIN.fullmatch(text):  # fourteen digits may be a date and a time
        return "number"
    text = tidy(text)
    if text.lower() in MISSING:
        return "empty"
    if _STAMP.match(text):
        return "stamp"
    return "text" if parse_number(text, ".") is None else "number"


def parse_number(text: str, decimal: str) -> float | None:
    """`decimal` decides only what could be read both ways, such as 1,234."""
    text = _signed(text)
    if _EITHER_WAY.fullmatch(text) and decimal not in text:
        return float(text[:-4] + text[-3:])
    if not _PLAIN.fullmatch(text):
        grouped = _GROUPED.fullmatch(text)
        if not grouped or (grouped[1] == decimal and decimal_sign(text) is None):
            return None
        text = text.replace(grouped[1], "")
    return float(text.replace(",", ".").lower().replace("d", "e"))


def decimal_sign(text: str) -> str | None:
    """The decimal sign that this number proves, if it proves one."""
    last = max(text.rfind("."), text.rfind(","))
    if last < 0 or text.count(text[last]) > 1 or reads_either_way(text):
        return None
    return text[last]


def reads_either_way(text: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(_signed(text)))


def split_unit(text: str) -> tuple[str, str]:
    """12.5 kPa as its number and its unit; anything else as it is, with no unit."""
    found = _WITH_UNIT.fullmatch(text.strip())
    return (found[1], found[2]) if found and kind_of(text) == "text" else (text, "")


def _signed(text: str) -> str:
    """Accountants' (12.5) and 12.5- as -12.5."""
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1]
    return "-" + text[:-1] if text.endswith("-") else text
