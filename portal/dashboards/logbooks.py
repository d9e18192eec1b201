"""Keeps each vessel's logbook in step with its automatic runs, however those come and go."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from analytics.production.accounts import LoggedHours, by_day, combine
from portal.dashboards.automatic import GAUGE_CHECK, PRODUCTION, automatic_runs
from portal.dashboards.models import Logbook
from portal.jobs.models import ACTIVE, State
from portal.projects.models import Assignment
from portal.studies.models import Run

# Raise it when a logbook's content changes, and every stored one is made anew.
LOGBOOK_FORMAT = 3


def logbooks_of(assignments: Sequence[Assignment]) -> list[Logbook]:
    """In the order given. Their `hours` are fetched when first used."""
    counting = _counting_runs(assignments)
    wanted = {each.pk: f"{LOGBOOK_FORMAT}: {counting[each.pk]}" for each in assignments}
    books = Logbook.objects.defer("hours").in_bulk(list(wanted))
    if outdated := [pk for pk in wanted if pk not in books or books[pk].made_from != wanted[pk]]:
        runs = Run.objects.select_related("version").in_bulk(
            [run for pk in outdated for run in counting[pk]]
        )
        made = [_logbook(pk, wanted[pk], [runs[run] for run in counting[pk]]) for pk in outdated]
        fields = [field.name for field in Logbook._meta.fields if not field.primary_key]
        Logbook.objects.bulk_create(
            made, update_conflicts=True, update_fields=fields, unique_fields=["assignment"]
        )
        books |= {book.pk: book for book in made}
    for assignment in assignments:
        books[assignment.pk].assignment = assignment
    return [books[assignment.pk] for assignment in assignments]


def enter_run(run: Run, **_: Any) -> None:
    """In the worker, so that the next page finds the logbook ready."""
    if run.created_by_id is None:
        logbooks_of([run.dataset.assignment])


def _counting_runs(assignments: Sequence[Assignment]) -> dict[int, list[int]]:
    """Of each log and kind, the run on its current version, or the last one while that runs."""
    runs = automatic_runs().filter(dataset__assignment__in=assignments, version__clock_kind="dates")
    rows = runs.order_by("dataset", "kind", "-pk").values_list(
        "dataset__assignment", "dataset", "kind", "pk", "job__state", "version", "dataset__current"
    )
    counting: dict[int, list[int]] = defaultdict(list)
    for (assignment, *_), group in groupby(rows, key=lambda row: row[:3]):
        history = [row[3:] for row in group]
        _, state, version, current = history[0]
        if version == current and state in (*ACTIVE, State.DONE):
            counting[assignment] += [pk for pk, state, *_ in history if state == State.DONE][:1]
    return counting


def _logbook(assignment: int, made_from: str, runs: list[Run]) -> Logbook:
    production = {run: run.result() for run in runs if run.kind == PRODUCTION}
    checks = sorted((run for run in runs if run.kind == GAUGE_CHECK), key=lambda r: r.version.end)
    hours = combine(
        [
            LoggedHours(
                result.tables["hours"],
                run.version.start,
                run.version.end + run.version.step,
                result.headline.get("filled_margin_m3"),
            )
            for run, result in production.items()
        ]
    )
    # Overlapping logs show the same fault twice.
    faults = {
        (row["until"], row["kind"]): row for run in checks for row in run.result().tables["faults"]
    }
    return Logbook(
        assignment_id=assignment,
        made_from=made_from,
        days=_columns(by_day(hours)),
        hours=_columns(hours),
        faults=[faults[key] for key in sorted(faults, reverse=True)] if checks else None,
        last_hour=hours["period"].max() if len(hours) else "",
        production_runs=[run.pk for run in production],
        gauge_run=checks[-1].pk if checks else None,
        simulated=any(run.simulated for run in runs),
    )


def _columns(table: pd.DataFrame) -> dict[Any, list[Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("list")
