import pytest
from django.core.files.storage import default_storage
from django.http import Http404

from portal.files import store
from portal.projects.access import in_trash, reach, visible
from portal.projects.activity import discard
from portal.projects.models import Assignment, Membership, Project, Role
from portal.projects.signals import facts_changed


@pytest.mark.parametrize(
    ("method", "path", "least"),
    [
        ("get", "/projects/{project}/", Role.VIEWER),
        ("get", "/projects/{project}/members/", Role.VIEWER),
        ("get", "/vessels/{vessel}/", Role.VIEWER),
        ("get", "/projects/{project}/settings/", Role.EDITOR),
        ("get", "/projects/{project}/vessels/new/", Role.EDITOR),
        ("get", "/vessels/{vessel}/edit/", Role.EDITOR),
        ("get", "/projects/{project}/activity/", Role.OWNER),
        ("post", "/projects/{project}/members/", Role.OWNER),
        ("post", "/vessels/{vessel}/delete/", Role.OWNER),
        ("post", "/projects/{project}/delete/", Role.OWNER),
    ],
)
def test_a_page_needs_its_role_and_does_not_exist_for_an_outsider(
    assignment, client, outsider, viewer, editor, owner, method, path, least
):
    address = path.format(project=assignment.project_id, vessel=assignment.pk)
    assert getattr(client, method)(address)["Location"].startswith("/sign-in/")
    assert getattr(outsider, method)(address).status_code == 404
    for role, member in zip(Role, (viewer, editor, owner), strict=True):
        status = getattr(member, method)(address).status_code
        assert status == 403 if role < least else status in (200, 302)


def test_an_administrator_is_an_outsider_too(project, outsider):
    outsider.user.is_superuser = True
    outsider.user.save()
    assert outsider.get(project.get_absolute_url()).status_code == 404


def test_deleting_hides_all_that_lies_under_it_and_is_recorded(project, assignment, owner):
    discard(project, project, owner.user)
    with pytest.raises(Http404):
        reach(owner.user, Assignment, assignment.pk)
    assert list(in_trash(owner.user, Project)) == [project]
    assert not in_trash(owner.user, Assignment)
    assert str(project.activity.get()) == "owner deleted the project North Channel"


def test_a_projects_files_go_with_its_row(project):
    name = store(f"{project.folder}/runs/1/result.json", b"{}")
    assert default_storage.exists(name)
    project.delete()
    assert not default_storage.exists(name)


def test_whoever_starts_a_project_owns_it(viewer):
    viewer.post("/projects/new/", {"name": "Harbour"})
    assert [project.name for project in visible(viewer.user, Project, Role.OWNER)] == ["Harbour"]


@pytest.mark.parametrize(
    ("fact", "value"),
    [("water_density", "1025"), ("time_zone", "Mars/Olympus"), ("shift_starts", "dawn")],
)
def test_a_fact_that_studies_would_refuse_is_refused_at_its_field(project, editor, fact, value):
    page = editor.post(f"/projects/{project.pk}/settings/", {"name": "x", fact: value})
    assert list(page.context["form"].errors) == [fact]


def test_only_a_change_of_facts_is_announced(assignment, editor):
    heard = []

    def listen(assignment, **_):
        heard.append(assignment.facts())

    facts_changed.connect(listen)
    editor.post(f"/vessels/{assignment.pk}/edit/", {"name": "Egret", "pipe_diameter": "0.8"})
    editor.post(f"/vessels/{assignment.pk}/edit/", {"name": "Egret", "pipe_diameter": "0.9"})
    assert heard == [{"pipe_diameter": 0.9, "water_density": 1.025, "soil_density": 1.9}]


def test_a_vessel_joins_a_second_project_only_through_an_editor_of_both(
    assignment, editor, outsider
):
    other = Project.objects.get(name="Elsewhere")
    bring = f"/projects/{other.pk}/vessels/{assignment.vessel_id}/bring/"
    assert outsider.post(bring).status_code == 404
    other.memberships.create(user=editor.user, role=Role.EDITOR)
    editor.post(bring)
    there = other.assignments.get(vessel=assignment.vessel)
    assert outsider.get(f"/vessels/{there.pk}/edit/").status_code == 403
    assert editor.get(f"/vessels/{there.pk}/edit/").status_code == 200


def test_an_owner_adds_promotes_and_removes_members(project, owner, outsider):
    owner.post(f"/projects/{project.pk}/members/", {"username": "outsider", "role": Role.VIEWER})
    member = project.memberships.get(user=outsider.user)
    assert outsider.post(f"/members/{member.pk}/role/", {"role": Role.OWNER}).status_code == 403
    owner.post(f"/members/{member.pk}/role/", {"role": Role.EDITOR})
    assert outsider.get(f"/projects/{project.pk}/settings/").status_code == 200
    owner.post(f"/members/{member.pk}/remove/")
    assert outsider.get(project.get_absolute_url()).status_code == 404


def test_the_last_owner_can_neither_leave_nor_step_down(owner, viewer):
    own = Membership.objects.get(user=owner.user)
    assert "needs an owner" in owner.post(f"/members/{own.pk}/remove/").text
    assert "needs an owner" in owner.post(f"/members/{own.pk}/role/", {"role": Role.VIEWER}).text
    assert viewer.post(f"/members/{own.pk}/remove/").status_code == 403
    assert Membership.objects.get(pk=own.pk).role == Role.OWNER


def test_names_stay_text(project, assignment, owner):
    project.name = assignment.vessel.name = "<img src=x>"
    project.save()
    assignment.vessel.save()
    for address in ("/", project.get_absolute_url(), assignment.get_absolute_url()):
        page = owner.get(address).text
        assert "&lt;img src=x&gt;" in page
        assert "<img src=x>" not in page
