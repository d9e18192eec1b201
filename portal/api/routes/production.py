from datetime import date
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from pydantic import NaiveDatetime, WithJsonSchema

from portal.api.access import Call, find, within
from portal.api.schemas import Given, require_valid
from portal.dashboards.automatic import automatic_runs
from portal.dashboards.entries import add_entry, remove_entry
from portal.dashboards.forms import DelayNoteForm, SurveyForm
from portal.dashboards.logbooks import logbooks_of
from portal.dashboards.models import DelayNote, Stretch, Survey
from portal.jobs.models import ACTIVE
from portal.projects.models import Assignment

router = Router(tags=["Production, surveys and delays"])


# Not JSON Schema's "date-time", which has an offset.
ClockTime = Annotated[
    NaiveDatetime,
    WithJsonSchema({"type": "string", "examples": ["2026-06-01 08:00"]}),
    Field(description="On the project's clock, with no offset."),
]


class Production(Schema):
    pending: bool = Field(description="A log is being read or studied, so figures may change.")
    simulated: bool
    periods: list[dict[str, str | float | None]] = Field(
        description="volume_m3 = measured_m3 + corrected_m3 + filled_m3, where filled_m3 is a "
        "sensor's estimate. null is no figure, not zero."
    )
    gauge_faults: list[dict[str, str | float | None]] | None
    production_runs: list[int] = Field(description="The runs behind the figures, one to a log.")
    gauge_run: int | None = Field(description="The gauge check of the newest log.")


class NewStretch(Given):
    start: ClockTime
    end: ClockTime


class NewSurvey(NewStretch):
    volume: float = Field(description="m³ removed between the two surveys.")


class NewDelay(NewStretch):
    text: str = Field(description="Why the vessel did not dredge.")


class StretchOut(Schema):
    id: int
    start: str
    end: str

    @staticmethod
    def resolve_start(stretch: Stretch) -> str:
        return stretch.clock_times[0].isoformat()

    @staticmethod
    def resolve_end(stretch: Stretch) -> str:
        return stretch.clock_times[1].isoformat()


class SurveyOut(StretchOut):
    volume: float


class DelayOut(StretchOut):
    text: str


@router.get("/vessels/{int:vessel}/production", response=Production)
def get_production(
    request: Call,
    vessel: int,
    by: Literal["days", "shifts", "hours"] = "days",
    first: date = date.min,
    last: date = date.max,
) -> dict[str, Any]:
    """The dashboard's figures, over all the vessel's logs, from the `first` day to the `last`."""
    assignment = find(request, Assignment, vessel)
    # Asked first, so that "not pending" is true of the figures that follow.
    reading = assignment.datasets.filter(deleted_at=None, job__state__in=ACTIVE).exists()
    studying = automatic_runs().filter(dataset__assignment=assignment, job__state__in=ACTIVE)
    pending = reading or studying.exists()
    (book,) = logbooks_of([assignment])
    table = book.table(by).round(6)
    table = table[table["period"].str[:10].between(str(first), str(last))]
    return {
        "pending": pending,
        "simulated": book.simulated,
        "periods": table.astype(object).where(table.notna(), None).to_dict("records"),
        "gauge_faults": book.faults,
        "production_runs": book.production_runs,
        "gauge_run": book.gauge_run,
    }


@router.get("/vessels/{int:vessel}/surveys", response=list[SurveyOut])
def list_surveys(request: Call, vessel: int) -> QuerySet[Survey]:
    return within(request, Survey).filter(assignment=find(request, Assignment, vessel))


@router.post("/vessels/{int:vessel}/surveys", response={201: SurveyOut})
def add_survey(request: Call, vessel: int, given: NewSurvey) -> Status[Stretch]:
    """The production runs compare it with the metered volume."""
    return _entered(request, vessel, SurveyForm(given.model_dump()))


@router.delete("/surveys/{int:survey}", response={204: None})
def delete_survey(request: Call, survey: int) -> None:
    """Put it in the trash."""
    remove_entry(find(request, Survey, survey), request.user)


@router.get("/vessels/{int:vessel}/delays", response=list[DelayOut])
def list_delays(request: Call, vessel: int) -> QuerySet[DelayNote]:
    return within(request, DelayNote).filter(assignment=find(request, Assignment, vessel))


@router.post("/vessels/{int:vessel}/delays", response={201: DelayOut})
def add_delay(request: Call, vessel: int, given: NewDelay) -> Status[Stretch]:
    """The production runs and the day's report give it as the cause."""
    return _entered(request, vessel, DelayNoteForm(given.model_dump()))


@router.delete("/delays/{int:delay}", response={204: None})
def delete_delay(request: Call, delay: int) -> None:
    """Put it in the trash."""
    remove_entry(find(request, DelayNote, delay), request.user)


def _entered(request: Call, vessel: int, form: SurveyForm | DelayNoteForm) -> Status[Stretch]:
    form.instance.assignment = find(request, Assignment, vessel)
    require_valid(form)
    add_entry(form.instance, request.user)
    return Status(201, form.instance)
