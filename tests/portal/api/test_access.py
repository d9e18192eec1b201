import re
from datetime import timedelta
from json import dumps

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from portal.api.models import Token
from portal.api.root import api as described
from portal.projects.models import Assignment, Membership, Role
from tests.portal.gauged import Api

STRETCH = {"start": "2026-06-01 01:00", "end": "2026-06-01 02:00"}
BODIES = {
    "add_survey": STRETCH | {"volume": 9},
    "add_delay": STRETCH | {"text": "Fog"},
    "start_run": {"kind": "production"},
    "correct_channels": {"channels": {}},
    "exclude_period": {"start": "1", "end": "2"},
    "begin_upload": {"name": "a.csv", "size": 1},
    "answer_question": {"choice": "a"},
    "post_rows": {"rows": [{"time": 1}]},
    "share_report": {"recipient": "Client"},
}


@pytest.fixture
def operations(things):
    """Each operation as a function of a client, aimed at things of the project."""
    names = {name: thing.pk for name, thing in things.items()} | {"name": "model.zip"}

    def caller(method, path, operation):
        address = f"{path.format(**names)}?offset=0"
        if "multipart/form-data" in operation.get("requestBody", {}).get("content", {}):
            return lambda client: Api.file(client, address.removeprefix("/api"), "a.csv", b"a")
        body = BODIES.get(operation["operationId"], {})
        return lambda client: client.generic(method, address, dumps(body), "application/json")

    return {
        (method.upper(), path): caller(method.upper(), path, operation)
        for path, methods in described.get_openapi_schema()["paths"].items()
        for method, operation in methods.items()
    }


def statuses(client, operations, wanted=lambda method, path: True):
    answers = {key: call(client) for key, call in operations.items() if wanted(*key)}
    assert len(answers) > 15
    assert all(answer.json()["detail"] for answer in answers.values() if answer.status_code >= 400)
    return {answer.status_code for answer in answers.values()}


def test_every_operation_keeps_the_rules_of_access(operations, project, owner, viewer, outsider):
    revoked = Api(project, owner.user)
    owner.post(reverse("tokens:revoke", args=[Token.objects.get().pk]))
    for without_token in (Client(), owner, revoked):
        assert statuses(without_token, operations) == {401}

    for reader in (Api(project, viewer.user), Api(project, owner.user, read_only=True)):
        assert statuses(reader, operations, lambda method, _: method != "GET") == {403}
        assert statuses(reader, operations, lambda method, _: method == "GET") == {200, 404, 409}

    # Even the token of someone who owns both, for a project that has the same vessel.
    elsewhere = outsider.user.memberships.get().project
    Membership.objects.create(project=elsewhere, user=owner.user, role=Role.OWNER)
    Assignment.objects.create(project=elsewhere, vessel=project.assignments.get().vessel)
    for stranger in (Api(elsewhere, outsider.user), Api(elsewhere, owner.user)):
        assert statuses(stranger, operations, lambda _, path: "{" in path) == {404}
        for listing in ("logs", "runs", "jobs", "published"):
            assert stranger.ok("get", f"/{listing}")["count"] == 0


def test_a_token_follows_its_makers_standing(project, editor):
    api = Api(project, editor.user)
    assert api.ok("get", "/project")["may_write"]
    editor.user.memberships.update(role=Role.VIEWER)
    assert api.send("post", "/vessels", {"name": "Tern"}).status_code == 403
    editor.user.memberships.all().delete()
    assert api.get("/api/project").status_code == 401
    project.memberships.create(user=editor.user, role=Role.EDITOR)
    assert api.get("/api/project").status_code == 401


@pytest.mark.parametrize("ended", ["account", "project"])
def test_a_token_ends_with_its_account_or_project(project, editor, ended):
    api = Api(project, editor.user)
    editor.user.is_active = ended != "account"
    project.deleted_at = timezone.now() if ended == "project" else None
    editor.user.save()
    project.save()
    assert api.get("/api/project").status_code == 401


def test_a_token_cannot_change_facts_that_another_project_uses(assignment, editor, outsider):
    api, path = Api(assignment.project, editor.user), f"/vessels/{assignment.pk}"
    changed = api.ok("patch", path, {"max_vacuum": 70})
    assert (changed["max_vacuum"], changed["pipe_diameter"]) == (70, 0.8)
    assert "pipe_diameter" in api.send("patch", path, {"pipe_diameter": 800}).json()["detail"]
    outsider.user.memberships.get().project.assignments.create(vessel=assignment.vessel)
    assert api.send("patch", path, {"max_vacuum": 60}).status_code == 403


def test_a_secret_is_shown_once_and_never_stored(project, viewer):
    address = reverse("tokens:list", args=[project.pk])
    secret = re.search(r"cutterhead_[\w-]{43}", viewer.post(address, {"name": "Office"}).text)[0]
    assert secret not in viewer.get(address).text + str(list(Token.objects.values()))
    assert Token.objects.get().read_only
    answer = Client().get("/api/project", headers={"Authorization": f"Bearer {secret}"})
    assert answer.json()["name"] == project.name


def test_only_its_maker_and_an_owner_see_and_revoke_a_token(project, owner, editor, viewer):
    Api(project, viewer.user)
    listing = reverse("tokens:list", args=[project.pk])
    revoke = reverse("tokens:revoke", args=[Token.objects.get().pk])
    assert [revoke in each.get(listing).text for each in (viewer, owner, editor)] == [1, 1, 0]
    assert (editor.post(revoke).status_code, owner.post(revoke).status_code) == (404, 302)


def test_a_token_past_its_rate_waits_for_the_next_minute(project, editor, settings, monkeypatch):
    settings.API_REQUESTS_PER_MINUTE, now = 2, timezone.now().replace(second=45)
    monkeypatch.setattr(timezone, "now", lambda: now)
    api, other = Api(project, editor.user), Api(project, editor.user)
    answers = [api.get("/api/project") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert answers[-1]["Retry-After"] == "15"
    assert other.get("/api/project").status_code == 200
    now += timedelta(seconds=15)
    assert [api.get("/api/project").status_code for _ in range(3)] == [200, 200, 429]
