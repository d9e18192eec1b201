"""In text that is cut at spaces, a heading may hold spaces or stand over a date and a time."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from analytics.logs.reading.cells import kind_of
from analytics.logs.reading.formats.splitting import Span, column_spans, split


def with_spaced_headings(rows: Sequence[list[str]], lines: Sequence[str]) -> list[list[str]]:
    """A line of words becomes one heading for each column, or else is a title."""
    later = len(rows) // 2
    body = max(rows[later:], key=len, default=[])
    second_halves = [
        at
        for at in range(1, len(body))
        if kind_of(body[at - 1]) == "stamp" and re.search(r"(?i):|^[ap]m$", body[at])
    ]
    spans = column_spans(lines[later : later + 20], len(body))
    for half in reversed(second_halves if spans else []):
        spans[half - 1 : half + 1] = [(spans[half - 1][0], spans[half][1])]

    def headings(line: str) -> list[str]:
        for names in _ways_to_cut(line, spans):
            if len(names) == len(body) - len(second_halves):
                for half in second_halves:
                    names.insert(half, "")
            if len(names) == len(body):
                return [name.strip('"') for name in names]
        return [line]

    return [
        headings(line) if _is_words(row, len(body)) else row
        for row, line in zip(rows, lines, strict=True)
    ]


def _is_words(row: Sequence[str], width: int) -> bool:
    kinds = [kind_of(cell) for cell in row]
    return "stamp" not in kinds and "text" in kinds and (len(row) != width or kinds[0] == "text")


def _ways_to_cut(line: str, spans: Sequence[Span]) -> Iterator[list[str]]:
    bare = line.strip().removeprefix("# ").strip()
    yield re.split(r"\s{2,}|\t", bare)
    yield re.split(r"\s+(?![(\[])", bare)
    yield split(bare, "spaces")
    # Headings that end, or else start, where their columns do.
    for cuts in ([end for _, end in spans[:-1]], [start for start, _ in spans[1:]]):
        names = [line[a:b].strip() for a, b in pairwise([0, *cuts, len(line)])]
        if cuts and all(names) and all(" " in line[cut - 1 : cut + 1] for cut in cuts):
            yield names
