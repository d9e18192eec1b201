"""Making a report, and freezing it."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from analytics.errors import InputError
from analytics.results.document import Document, Part, Source, contents, copy_parts, source_of
from analytics.results.result import Result
from portal.accounts.models import User
from portal.projects.activity import record
from portal.projects.models import Project
from portal.quota import check_storage
from portal.reports.models import Item, Report, Version
from portal.studies.models import Run

MOST_PARTS = 100

VALIDATION_FIGURES = 3


@transaction.atomic
def create_report(project: Project, title: str, user: User, parts: Sequence[Part] = ()) -> Report:
    report = Report.objects.create(project=project, title=title[:200])
    add_parts(report, parts)
    record(project, user, "began the report", report)
    return report


def add_parts(report: Report, parts: Sequence[Part]) -> None:
    if report.items.count() + len(parts) > MOST_PARTS:
        raise InputError(
            f"A report holds at most {MOST_PARTS} parts. Remove some, or begin another."
        )
    written = [part.model_dump_json() for part in parts]
    check_storage(report.project, sum(map(len, written)), "This")
    last = report.items.aggregate(last=Max("position"))["last"] or 0
    Item.objects.bulk_create(
        Item(report=report, position=position, content=content)
        for position, content in enumerate(written, last + 1)
    )


def source_of_run(run: Run, result: Result) -> Source:
    return source_of(result, f"{run}, {run.dataset.vessel}")


def parts_of_run(run: Run, result: Result, keys: set[str] | None = None) -> list[Part]:
    return copy_parts(result, [source_of_run(run, result)], keys)


def validation_parts(run: Run) -> list[Part]:
    """A model's validation: the verdict, its numbers, its first figures and its errors."""
    result = run.result()
    pieces = contents(result)
    errors = [
        f"table:{name}" for name, layout in result.table_layouts.items() if "mae" in layout.columns
    ]
    figures = list(pieces["Figures"])[:VALIDATION_FIGURES]
    return parts_of_run(run, result, {*pieces["Findings"], *pieces["Numbers"], *figures, *errors})


@transaction.atomic
def move(item: Item, places: int) -> None:
    items = list(item.report.items.defer("content"))
    at = items.index(item)
    items.insert(max(0, at + places), items.pop(at))
    for position, each in enumerate(items, 1):
        each.position = position
    Item.objects.bulk_update(items, ["position"])


@transaction.atomic
def publish(report: Report, user: User) -> Version:
    # The lock gives two editors who publish at once a number each.
    Report.objects.select_for_update().get(pk=report.pk)
    parts = [item.part for item in report.items.all()]
    if not parts:
        raise InputError("The report is empty. Add a result or some text before publishing it.")
    number = report.versions.count() + 1
    subtitle = f"{report.project} · Version {number} · Published {timezone.now():%Y-%m-%d %H:%M %Z}"
    content = Document(title=report.title, subtitle=subtitle, parts=parts).model_dump_json()
    check_storage(report.project, len(content), "Another version")
    version = report.versions.create(number=number, content=content, published_by=user)
    record(report.project, user, "published", version)
    return version
