"""Requests made from the OpenAPI description, both fitting and not, against the real app."""

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from portal.api.tokens import issue

EXAMPLES = 15


@pytest.fixture
def app():
    """As Django's own test client does, it keeps the test's connection open between requests."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.slow
def test_no_request_ends_in_a_server_error(app, things, project, owner, caplog):
    headers = {"Authorization": f"Bearer {issue(project, owner.user, 'Fuzzing')}"}
    schema = schemathesis.openapi.from_wsgi("/api/openapi.json", app)
    operations, reached = [each.ok() for each in schema.get_all_operations()], set()

    for operation in operations:

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))
        def attempt(case):
            # Made-up ids would get no further than a 404.
            case.path_parameters |= {n: things[n].pk for n in case.path_parameters if n in things}
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            case.validate_response(response, [not_a_server_error, response_schema_conformance])
            if response.status_code < 300:
                reached.add(case.operation.label)

        attempt()
    assert "Traceback" not in caplog.text
    assert len(reached) > len(operations) / 2
