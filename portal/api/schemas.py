"""What the API's operations have in common."""

import re
from datetime import datetime
from typing import Annotated, Any, cast

from django.forms import ModelForm
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination
from ninja.parser import Parser
from pydantic import BaseModel, ConfigDict, StringConstraints
from pydantic_core import from_json

from analytics.errors import InputError
from portal.jobs.models import Job, State
from portal.jobs.status import status_of

Name = Annotated[str, StringConstraints(min_length=1, max_length=120, pattern=r"^[^\x00]*$")]
# For the OpenAPI description of an operation that answers with a file.
A_FILE = {"responses": {200: {"description": "The file", "content": {"*/*": {}}}}}

_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


class StorableJson(Parser):
    """Refuses what the database could not hold: a NUL, half a character, endless nesting."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        if _NUL.search(request.body):
            raise ValueError("it holds a NUL character")
        return cast(dict[str, Any], from_json(request.body))


class Given(BaseModel):
    """A mistyped field is refused, since passing it over would leave a default in its place."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Pages(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=100)
        offset: int = Field(0, ge=0, le=10**9)


class JobOut(Schema):
    id: int
    title: str
    state: State
    active: bool = Field(description="Ask again until this is false.")
    progress: float = Field(description="From 0 to 1, of the present round of work.")
    stage: str
    error: str
    queued_at: datetime
    finished_at: datetime | None

    @staticmethod
    def resolve_progress(job: Job) -> float:
        return status_of(job).fraction if job.active else job.progress

    @staticmethod
    def resolve_stage(job: Job) -> str:
        return status_of(job).stage if job.active else ""


def require_valid(form: ModelForm[Any]) -> None:
    """So that the API keeps the very rules of the page's form."""
    if not form.is_valid():
        problems = (f"{name}: {' '.join(map(str, said))}" for name, said in form.errors.items())
        raise InputError(" ".join(problems).replace("__all__: ", ""))
