"""How much a project keeps, counted from its rows so that no file has to be listed."""

from django.conf import settings
from django.db.models import Sum
from django.db.models.functions import Length

from analytics.errors import InputError
from analytics.logs.reading.options import size_text
from portal.datasets.models import Blob, FileState, SourceFile
from portal.projects.models import Project
from portal.reports.models import Item, Version
from portal.sensors.models import LiveRow, Score, SensorVersion
from portal.studies.models import Run


def stored_bytes(project: Project) -> int:
    """What the project's logs take, counting each upload under way at its full size."""
    within = {"dataset__assignment__project": project}
    arriving = SourceFile.objects.filter(**within, original=None).exclude(state=FileState.DUPLICATE)
    kept = Blob.objects.filter(**within)
    return sum(rows.aggregate(total=Sum("size"))["total"] or 0 for rows in (arriving, kept))


def result_bytes(project: Project) -> int:
    """What its runs and their fits, its sensors and live rows, and its reports take."""
    sizes = (
        (Run.objects.filter(dataset__assignment__project=project), Sum("size")),
        (project.jobs.all(), Sum("size")),
        (LiveRow.objects.filter(feed__assignment__project=project), Sum(Length("readings"))),
        (SensorVersion.objects.filter(assignment__project=project), Sum("size")),
        (Score.objects.filter(dataset__assignment__project=project), Sum("size")),
        (Item.objects.filter(report__project=project), Sum(Length("content"))),
        (Version.objects.filter(report__project=project), Sum(Length("content"))),
    )
    return sum(rows.aggregate(total=size)["total"] or 0 for rows, size in sizes)


def check_storage(project: Project, adding: int, what: str) -> None:
    if stored_bytes(project) + result_bytes(project) + adding > settings.MAX_PROJECT_BYTES:
        raise InputError(
            f"{what} would take this project past its storage limit of "
            f"{size_text(settings.MAX_PROJECT_BYTES)}. Delete something and remove it from the "
            "trash, or ask the administrator to raise the limit."
        )
