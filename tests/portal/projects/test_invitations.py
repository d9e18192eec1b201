from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from portal.accounts.models import User
from portal.projects.models import Invitation, Membership, Project, Role

NEWCOMER = {"username": "new", "password1": "a spud carriage", "password2": "a spud carriage"}
ASKED = {"invite-recipient": "The surveyor", "invite-role": Role.VIEWER}


@pytest.fixture
def link(project, owner):
    return owner.post(f"/projects/{project.pk}/invite/", ASKED).context["link"]


def test_a_newcomer_makes_an_account_and_joins_with_the_role_given(project, link, client):
    assert "North Channel" in client.get(link).text
    assert client.post(link, NEWCOMER | {"is_superuser": "on"}, follow=True).status_code == 200
    member = project.memberships.get(user__username="new")
    assert (member.role, member.user.is_superuser) == (Role.VIEWER, False)


def test_a_link_lets_in_one_person_and_only_when_they_say_so(project, link, outsider, editor):
    outsider.get(link)
    editor.post(link)
    assert outsider.get(project.get_absolute_url()).status_code == 404
    outsider.post(link)
    assert outsider.get(project.get_absolute_url()).status_code == 200
    assert Client().post(link, NEWCOMER).status_code == 404
    assert project.memberships.get(user=editor.user).role == Role.EDITOR


ENDINGS = {
    "revoked": lambda owner: owner.post(f"/invitations/{Invitation.objects.get().pk}/revoke/"),
    "expired": lambda _: Invitation.objects.update(expires_at=timezone.now() - timedelta(1)),
    "project deleted": lambda _: Project.objects.update(deleted_at=timezone.now()),
    "sender demoted": lambda _: Membership.objects.update(role=Role.EDITOR),
    "sender's account closed": lambda _: User.objects.update(is_active=False),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_void_link_makes_no_account(link, owner, client, ending):
    ENDINGS[ending](owner)
    assert client.post(link, NEWCOMER).status_code == 404
    assert not User.objects.filter(username="new").exists()


def test_only_owners_invite_and_the_token_is_not_kept(project, link, owner, editor):
    assert editor.post(f"/projects/{project.pk}/invite/", ASKED).status_code == 403
    assert editor.post(f"/invitations/{Invitation.objects.get().pk}/revoke/").status_code == 403
    assert "surveyor" not in editor.get(f"/projects/{project.pk}/members/").text
    token = link.split("/")[-2]
    assert token not in str(Invitation.objects.values().get())
    history = owner.get(f"/projects/{project.pk}/activity/").text
    assert "invited The surveyor as viewer" in history
    assert token not in history
