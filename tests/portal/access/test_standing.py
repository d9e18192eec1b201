"""Rights that could be had by a side door, or be kept after they have ended."""

import pytest
from django.core import serializers
from django.urls import reverse

from analytics.errors import InputError
from portal.accounts.models import User
from portal.datasets.models import Dataset
from portal.projects.activity import discard
from portal.projects.models import Assignment, Membership, Project, Role
from portal.studies.models import Run
from portal.studies.runs import rerun, start_run
from tests.portal.access.calling import Caller
from tests.portal.access.world import OURS, THEIRS


def test_another_projects_ids_are_refused_in_a_query_or_a_form(world):
    ours, theirs = world[OURS], world[THEIRS]
    caller = Caller(ours, "owner", ours["owner's token"])
    folds = ["log", "cross-validation"]
    tries = [
        ("studies:compare", "GET", {"query": {"run": [ours["run"], theirs["run"]]}}),
        ("studies:list", "GET", {"query": {"vessel": theirs["vessel"]}}),
        ("studies:form", "POST", {"words": folds, "sends": {"with-test_log": theirs["log"]}}),
        ("studies:clone", "POST", {"sends": {"with-model": theirs["run"]}}),
        ("reports:copy", "POST", {"sends": {"report": theirs["report"], "Findings": "finding:0"}}),
        ("projects:bring_vessel", "POST", {"words": ["project", theirs["own_hull"]]}),
        ("projects:edit_vessel", "POST", {"words": ["vessel"], "sends": {"name": "Mine"}}),
        ("api:list_runs", "GET", {"query": {"log": theirs["log"]}}),
        (
            "api:start_run",
            "POST",
            {"sends": {"kind": "cross-validation", "test_log": theirs["log"]}},
        ),
        ("api:start_run", "POST", {"sends": {"kind": "sensor", "sensor": theirs["sensor"]}}),
        ("api:draft_report", "POST", {"sends": {"runs": [theirs["run"]]}}),
    ]
    for name, method, request in tries:
        answer = caller.call(name, method, **request)
        assert answer.status < 500, name
        assert (answer.changed, THEIRS in answer.text) == (set(), False), name


def test_a_run_cannot_be_repeated_on_a_test_log_by_someone_without_rights_to_it(world):
    both, editor = User.objects.get(username="owner"), User.objects.get(username="editor")
    Membership.objects.create(project_id=world[THEIRS]["project"], user=both, role=Role.EDITOR)
    own, other = (Dataset.objects.get(pk=world[mark]["log"]) for mark in (OURS, THEIRS))
    run = start_run(own.current, "cross-validation", {}, both, test_version=other.current)
    assert rerun(run, both, seed=1).test_version == other.current
    with pytest.raises(InputError, match="no editor of its project"):
        rerun(run, editor, seed=1)


def test_a_runs_size_is_that_of_its_files_with_the_model_it_was_given(world):
    runs = Run.objects.finished().exclude(model_file="")
    assert runs
    for run in runs:
        assert run.size > sum(len(run.read(name)) for name in run.files)


def test_no_secret_is_in_the_database(world):
    secrets = [value for value in world[OURS].values() if isinstance(value, str)]
    secrets = [each for each in secrets if len(each) > 35 and OURS not in each]
    assert len(secrets) >= 10
    project = Project.objects.get(pk=world[OURS]["project"])
    links = project.reports.get().versions.get().links
    related = (project.tokens, project.invitations, project.activity, links)
    stored = serializers.serialize("json", [row for rows in related for row in rows.all()])
    assert [secret for secret in secrets if secret in stored] == []


def test_an_editor_cannot_undo_an_owners_removal_of_a_vessel(project, assignment, owner, editor):
    other = Project.objects.create(name="Other")
    other.assignments.create(vessel=assignment.vessel)
    for member in (owner, editor):
        other.memberships.create(user=member.user, role=Role.EDITOR)
    discard(assignment, project, owner.user)
    bring = reverse("projects:bring_vessel", args=[project.pk, assignment.vessel_id])
    assert (editor.post(bring).status_code, owner.post(bring).status_code) == (403, 302)
    assert Assignment.objects.get(pk=assignment.pk).deleted_at is None


def test_every_project_of_a_vessel_has_a_record_of_who_changed_its_facts(assignment, editor):
    other = Project.objects.create(name="Other")
    other.assignments.create(vessel=assignment.vessel)
    other.memberships.create(user=editor.user, role=Role.EDITOR)
    edit = reverse("projects:edit_vessel", args=[assignment.pk])
    editor.post(edit, {"name": "Heron", "pipe_diameter": 0.9})
    assert str(other.activity.get()) == "editor edited the vessel Heron"


def test_a_closed_account_does_not_count_as_the_owner_who_stays(owner, editor, viewer):
    def leaves(member):
        pk = member.user.memberships.get().pk
        return member.post(reverse("projects:remove_member", args=[pk])).status_code == 302

    editor.user.memberships.update(role=Role.OWNER)
    User.objects.filter(pk=editor.user.pk).update(is_active=False)
    assert not leaves(owner)
    User.objects.filter(pk=owner.user.pk).update(is_active=False)
    assert leaves(viewer)
