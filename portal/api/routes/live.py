from dataclasses import asdict
from typing import Any

from django.http import Http404
from ninja import Field, Router
from pydantic import BaseModel, ConfigDict

from portal.api.access import Call, find
from portal.api.schemas import Given
from portal.projects.models import Assignment
from portal.sensors.feed import MOST_POSTED_ROWS, take_rows
from portal.sensors.models import Feed
from portal.sensors.watch import Watch, watch

router = Router(tags=["Live rows"])


class Row(BaseModel):
    """Every other field is a reading, under the header that it has in the vessel's logs."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    time: str | float = Field(description="ISO 8601, or seconds.", examples=["2026-06-01T08:00:00"])


class Rows(Given):
    rows: list[Row] = Field(min_length=1, max_length=MOST_POSTED_ROWS)


class Estimate(BaseModel):
    time: str | float
    estimate: float | None
    lower: float | None = Field(description="With `upper`, the 90% interval.")
    upper: float | None
    flag: str = Field(description='"", "input missing", "input frozen" or "unfamiliar"')


class Check(BaseModel):
    state: str = Field(description="alarm, warning, ok or unknown")
    title: str
    text: str


class LiveState(BaseModel):
    sensor: int
    target: str
    unit: str
    newest: str
    stale: str = Field(description="Why the rows do not show the present; empty if they do.")
    checks: dict[str, Check] = Field(description="Of the `gauge`, the `flow` and the `inputs`.")


class Estimates(LiveState):
    estimates: list[Estimate]


@router.post("/vessels/{int:vessel}/live", response=Estimates)
def post_rows(request: Call, vessel: int, given: Rows) -> dict[str, Any]:
    """The active sensor's estimates. Rows that were posted earlier serve as their history."""
    from analytics.sensor.opinions import FLAGS

    assignment = find(request, Assignment, vessel)
    made = take_rows(assignment, [dict(row) for row in given.rows])
    estimates = [
        {"time": sent.time, "flag": FLAGS[row.flag]}
        | {"estimate": row.estimate, "lower": row.lower, "upper": row.upper}
        for sent, row in zip(given.rows, made, strict=True)
    ]
    return _state(watch(assignment)) | {"estimates": estimates}


@router.get("/vessels/{int:vessel}/live", response=LiveState)
def get_live_state(request: Call, vessel: int) -> dict[str, Any]:
    """The alarms of the live page."""
    return _state(watch(find(request, Assignment, vessel)))


@router.delete("/vessels/{int:vessel}/live", response={204: None})
def clear_live_rows(request: Call, vessel: int) -> None:
    Feed.objects.filter(assignment=find(request, Assignment, vessel)).delete()


def _state(seen: Watch | None) -> dict[str, Any]:
    if seen is None:
        raise Http404("This vessel has no live rows.")
    return {
        "sensor": seen.sensor.pk,
        "target": seen.sensor.target,
        "unit": seen.sensor.unit,
        "newest": seen.newest,
        "stale": seen.staleness,
        "checks": {name: asdict(check) for name, check in seen.checks.items()},
    }
