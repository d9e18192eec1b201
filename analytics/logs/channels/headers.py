"""What a header says: its unit, and the roles that its words allow.

words.csv gives each word a meaning. A row of headers.csv fits a header that has every meaning it
`needs` and no others than it `allows`. So one word that is not understood, such as "seal" in
"Pump 1 seal pressure", leaves the channel without a role.
"""

import re
import unicodedata
from dataclasses import dataclass

from analytics.logs.channels.roles import ROLES, read_table
from analytics.logs.channels.units import known_unit, standard_unit, tidy_unit

LONGEST_HEADER = 120

_BRACKETED_END = re.compile(r"\s*[(\[]([^()\[\]]*(?:\(g\))?)[)\]]?\s*$")
# A system prefix such as "[JKT]", or an instrument tag such as "DT-101".
_TAG = re.compile(r"^\[\w+\]|^plc ?\d+|(?<![a-z])[a-z]{0,4}[-_ ]?\d{3,}[a-z]?(?![a-z])")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_RUN = re.compile(r"[a-z]+|\d+|[^\W\d_a-z]+")
# Dutch and German join words with these.
_LINKS = ("s", "n", "en")
# A unit can stand for a word, as in "Cutter (kW)".
_IMPLIED = {
    "kW": "power",
    "rpm": "rpm",
    "kPa": "pressure",
    "%": "percent",
    "m³": "volume",
    "m³/h": "rate",
    "t/h": "rate",
}


def _runs(text: str) -> list[str]:
    """Runs of letters and of digits, in lower case and without accents."""
    plain = unicodedata.normalize("NFKD", text.casefold())
    plain = re.sub("[\u0300-\u036f]", "", plain)
    return _RUN.findall(re.sub("([aou])e", r"\1", plain))


_MEANINGS = {
    "".join(_runs(word)): row["meaning"].split()
    for row in read_table("words.csv")
    for language, words in row.items()
    if language != "meaning"
    for word in words.split("|")
    if word
}
_RULES = [
    (row["role"], frozenset(row["needs"].split()), frozenset(row["allows"].split()))
    for row in read_table("headers.csv")
]


@dataclass(frozen=True)
class Match:
    role: str
    unit: str
    # Where two channels claim a role, the lower rank has it.
    rank: tuple[int, int]


def bracketed_unit(header: str) -> str:
    """The unit in brackets at the end of a header, if it is a listed one."""
    found = _BRACKETED_END.search(unicodedata.normalize("NFKC", header[-LONGEST_HEADER:]))
    return (known_unit(found[1]) or "") if found else ""


def matches(header: str, stated_unit: str = "") -> list[Match]:
    """The roles that this header could stand for, the likeliest first."""
    if len(header) > LONGEST_HEADER:
        return []
    found: list[Match] = []
    for words, unit in _readings(unicodedata.normalize("NFKC", header)):
        meanings = _meanings(words)
        implied = _IMPLIED.get(standard_unit(stated_unit or unit), "")
        # The "P" of "P_cutter (kW)" is no pressure.
        completed = (meanings - {"pressure"} if implied == "power" else meanings) | {implied}
        fitting = _fitting(meanings, unit) + (_fitting(completed, unit) if meanings else [])
        found += [match for match in fitting if match not in found]
    # Any unit fits a role that is shared, so it would hide the better reading.
    return sorted(found, key=lambda match: ROLES[match.role].shared)


def _fitting(meanings: frozenset[str], unit: str) -> list[Match]:
    return [
        Match(role, unit, (position, len(meanings)))
        for position, (role, needs, allows) in enumerate(_RULES)
        if needs <= meanings <= needs | allows
    ]


def _readings(header: str) -> list[tuple[str, str]]:
    """The ways to part a header into words and a unit."""
    if header.startswith("%"):
        return [(header, "%")]
    if found := _BRACKETED_END.search(header):
        words, inside = header[: found.start()], tidy_unit(found[1])
        if known_unit(inside) or not inside:
            return [(words, inside)]
        # The brackets hold more words, or a unit that only pint knows.
        return [(header, "")] if _meanings(header) else [(words, inside)]
    cuts = [cut.end() for cut in re.finditer(r"[\s_,./-]+|(?=[%°])", header)]
    endings = [(header[:cut], header[cut:]) for cut in cuts if known_unit(header[cut:])]
    worded = [(re.sub(r"\sin\s$", "", words), unit) for words, unit in endings]
    return [*worded, (header, "")]


def _meanings(words: str) -> frozenset[str]:
    """Empty if any word is unknown."""
    runs = _runs(_TAG.sub(" ", _CAMEL_HUMP.sub(" ", words).casefold()))
    found: set[str] = set()
    while runs:
        # Words such as "specific gravity" span several runs.
        span = next((n for n in (3, 2) if "".join(runs[:n]) in _MEANINGS), 1)
        parts = _compound("".join(runs[:span]))
        if parts is None:
            return frozenset()
        found.update(parts)
        runs = runs[span:]
    return frozenset(found - {"filler"})


def _compound(word: str) -> list[str] | None:
    """The meanings of a word, or of the words that it is written together from."""
    if word in _MEANINGS:
        return _MEANINGS[word]
    shortest = 3 if word.isascii() else 1
    parsed: dict[int, list[str]] = {len(word): []}
    for start in reversed(range(len(word))):
        for end in sorted(parsed, reverse=True):
            part = word[start:end]
            stems = [part, *(part.removesuffix(link) for link in _LINKS if end < len(word))]
            if stem := next((s for s in stems if len(s) >= shortest and s in _MEANINGS), None):
                parsed[start] = _MEANINGS[stem] + parsed[end]
                break
    return parsed.get(0)
