from datetime import date, datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import FileResponse
from django.urls import reverse
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from analytics.errors import InputError
from analytics.results.document import Part, TextPart
from portal.api.access import Call, find, within
from portal.api.routes.studies import finished_run
from portal.api.schemas import A_FILE, Given, Name, Pages
from portal.dashboards.logbooks import logbooks_of
from portal.dashboards.period_report import Days, period_parts
from portal.links import public_link
from portal.projects.models import Assignment
from portal.reports import drafting, sharing
from portal.reports.models import Report, ShareLink, Version
from portal.reports.views import published
from portal.tokens import hashed

router = Router(tags=["Reports"])


class NewReport(Given):
    title: Name
    text: str = Field("", max_length=20_000, description="Your own words, which come first.")
    day: date | None = Field(None, description="Add this day's production, of every vessel.")
    last_day: date | None = Field(None, description="With `day`: all days up to this one.")
    runs: list[int] = Field([], max_length=20, description="Add the results of these runs.")


class ReportOut(Schema):
    id: int
    title: str


class PublishedOut(Schema):
    id: int
    report: ReportOut
    number: int
    published_at: datetime


class NewLink(Given):
    recipient: Name
    days: int = Field(30, ge=1, le=365)


class LinkOut(Schema):
    id: int
    url: str = Field(description="Opens the report without an account. It is shown only now.")
    expires_at: datetime


@router.post("/reports", response={201: ReportOut})
def draft_report(request: Call, given: NewReport) -> Status[Report]:
    """A draft, which can be edited on its page before it is published."""
    parts: list[Part] = [TextPart(text=given.text)] if given.text else []
    if given.day:
        vessels = within(request, Assignment).select_related("vessel").order_by("vessel__name")
        parts += period_parts(logbooks_of(list(vessels)), Days.of(given.day, given.last_day))
    for run in (finished_run(request, pk) for pk in given.runs):
        parts += drafting.parts_of_run(run, run.result())
    if not parts:
        raise InputError("Give the report a day, some runs or some text.")
    report = drafting.create_report(request.auth.project, given.title, request.user, parts)
    return Status(201, report)


@router.post("/reports/{int:report}/publish", response={201: PublishedOut})
def publish_report(request: Call, report: int) -> Status[Version]:
    """Freeze the draft as the report's next version."""
    return Status(201, drafting.publish(find(request, Report, report), request.user))


@router.get("/published", response=list[PublishedOut])
@paginate(Pages)
def list_published(request: Call) -> QuerySet[Version]:
    return within(request, Version).select_related("report").defer("content").order_by("-pk")


@router.get("/published/{int:version}/file", openapi_extra=A_FILE)
def get_published(
    request: Call, version: int, format: Literal["html", "xlsx"] = "html"
) -> FileResponse:
    return published.file(request, find(request, Version, version).pk, format)


@router.post("/published/{int:version}/links", response={201: LinkOut})
def share_report(request: Call, version: int, given: NewLink) -> Status[dict[str, Any]]:
    token = sharing.share(find(request, Version, version), user=request.user, **given.model_dump())
    link = ShareLink.objects.get(token_hash=hashed(token))
    url = public_link(request, reverse("reports:shared", args=[token]))
    return Status(201, {"id": link.pk, "url": url, "expires_at": link.expires_at})


@router.delete("/links/{int:link}", response={204: None})
def revoke_link(request: Call, link: int) -> None:
    sharing.revoke(find(request, ShareLink, link), request.user)
