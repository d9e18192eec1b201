"""Write docs/studies.md from the studies' own options. Run it after changing one."""

from pathlib import Path

from analytics.studies.options import StudyOptions, describe_options
from analytics.studies.registry import all_studies

PAGE = Path(__file__).parent.parent / "docs" / "studies.md"

INTRODUCTION = """\
# Studies and their options

<!-- Written by scripts/write_studies_page.py. -->

An option is the same in the portal's form, in the [API](api.md) and after `--set` on the \
[command line](command-line.md), where lists are separated by commas. In the portal, the vessel's \
and the project's facts fill the options of the same name.
"""

Row = tuple[str, str, str]


def studies_page() -> str:
    shared = list(describe_options(StudyOptions))
    parts = [INTRODUCTION, "## Options that all studies share\n", _table(shared)]
    seen: dict[Row, str] = {}
    for study in all_studies():
        rows = [row for row in describe_options(study.options, study.unused) if row not in shared]
        parts.append(f"## `{study.kind}`\n\n{study.question}\n")
        if own := [row for row in rows if row not in seen]:
            parts.append(_table(own))
        for kind in dict.fromkeys(seen[row] for row in rows if row in seen):
            names = ", ".join(f"`{row[0]}`" for row in rows if seen.get(row) == kind)
            parts.append(f"As in [`{kind}`](#{kind}): {names}.\n")
        if study.unused:
            parts.append(f"Without effect here: {', '.join(f'`{n}`' for n in study.unused)}.\n")
        seen |= dict.fromkeys(own, study.kind)
    return "\n".join(parts)


def _table(rows: list[Row]) -> str:
    lines = [f"| `{name}` | {default} | {meaning} |\n" for name, default, meaning in rows]
    return "| Option | Default | Meaning |\n| --- | --- | --- |\n" + "".join(lines)


if __name__ == "__main__":
    PAGE.write_text(studies_page(), encoding="utf-8", newline="\n")
