"""The API, put together."""

from typing import Any

from django.conf import settings
from django.http import Http404
from ninja import NinjaAPI, Swagger
from ninja.errors import HttpError, ValidationError
from ninja.operation import Operation

from analytics import __version__
from portal.api.access import ProjectToken
from portal.api.errors import Refusal, explain
from portal.api.routes import (
    files,
    jobs,
    live,
    logs,
    production,
    reports,
    sensors,
    studies,
    vessels,
)
from portal.api.schemas import StorableJson

DESCRIPTION = f"""
Make a token on a project's **API** tab, and send it as a bearer token. It opens that
one project, and can do no more than its maker may. A token may make
{settings.API_REQUESTS_PER_MINUTE:,} requests a minute. Every refusal is JSON with a "detail".

## Routes
"""


class Docs(Swagger):
    template = "api/docs.html"


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **where: Any) -> Any:
        schema = super().get_openapi_schema(**where)
        schema["components"]["schemas"]["Refusal"] = Refusal.model_json_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
        for methods in schema["paths"].values():
            for operation in methods.values():
                operation["responses"]["4XX"] = {"description": "A refusal", "content": content}
        return schema


api = Api(
    title="Cutterhead API",
    version=__version__,
    description=DESCRIPTION,
    urls_namespace="api",
    auth=ProjectToken(),
    parser=StorableJson(),
    docs=Docs({"validatorUrl": None, "defaultModelsExpandDepth": 0, "deepLinking": False}),
)
for module in (vessels, logs, files, jobs, production, studies, sensors, live, reports):
    api.add_router("", module.router)
# In the place of each of django-ninja's own handlers.
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, explain)
