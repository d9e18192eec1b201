"""What a log's pages share."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpResponse

from analytics.results.result import SIMULATED
from portal.accounts.requests import Request
from portal.datasets.models import Dataset
from portal.projects.access import project_page


def log_page(
    request: Request, dataset: Dataset, name: str, context: Mapping[str, Any]
) -> HttpResponse:
    shared = {"dataset": dataset, "version": dataset.current}
    template = f"datasets/{name}.html"
    return project_page(request, dataset.project, template, {**shared, **context})


def cautions(dataset: Dataset) -> list[str]:
    return [SIMULATED] if dataset.simulated else []
