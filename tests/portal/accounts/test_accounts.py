import re

import pytest
from django.test import Client

from portal.accounts.links import password_path, setup_path
from portal.accounts.models import User

PASSWORD = "a ladder and two spuds"


def account(name):
    return {"username": name, "password1": PASSWORD, "password2": PASSWORD}


def signs_in(name, password):
    answer = Client().post("/sign-in/", {"username": name, "password": password})
    return answer.status_code == 302


def choose_password(link):
    """Whether the link still works."""
    visitor = Client()
    page = visitor.get(link, follow=True)
    if page.status_code == 200:
        visitor.post(page.request["PATH_INFO"], {f"new_password{n}": PASSWORD for n in (1, 2)})
    return page.status_code == 200


@pytest.fixture
def administrator(owner):
    User.objects.filter(pk=owner.user.pk).update(is_superuser=True)
    return owner


def test_the_first_administrator_is_made_by_a_link_that_works_once(client):
    link = setup_path()
    assert link not in client.get("/", follow=True).text
    assert client.post("/setup/guess/", account("guesser")).status_code == 404
    assert client.post(link, account("first"), follow=True).request["PATH_INFO"] == "/"
    assert Client().post(link, account("second")).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_a_common_password_is_refused(client):
    weak = account("first") | {"password1": "password1", "password2": "password1"}
    assert "too common" in client.post(setup_path(), weak).text
    assert not User.objects.exists()


def test_guessing_pauses_that_account_and_no_other(owner, editor):
    assert signs_in("owner", "owner's own password")
    assert not any(signs_in("owner", f"guess {number}") for number in range(10))
    assert not signs_in("owner", "owner's own password")
    assert signs_in("editor", "editor's own password")


def test_changing_a_password_signs_out_the_other_sessions(owner):
    elsewhere = Client()
    elsewhere.post("/sign-in/", {"username": "owner", "password": "owner's own password"})
    assert elsewhere.get("/").status_code == 200
    new = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    owner.post("/password/", {"old_password": "owner's own password", **new})
    assert (owner.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)


def test_a_new_person_chooses_a_password_by_a_link_that_works_once(administrator):
    link = administrator.post("/people/", {"username": "newcomer"}).context["link"]
    assert not signs_in("newcomer", "")
    assert choose_password(link)
    assert signs_in("newcomer", PASSWORD)
    assert not choose_password(link)


def test_only_an_administrator_manages_accounts(editor, viewer):
    assert editor.get("/people/").status_code == 403
    for action in ("password-link", "toggle"):
        assert editor.post(f"/people/{viewer.user.pk}/{action}/").status_code == 403


def test_closing_an_account_signs_it_out(administrator, editor):
    administrator.post(f"/people/{editor.user.pk}/toggle/")
    assert editor.get("/").status_code == 302
    assert not signs_in("editor", "editor's own password")


def test_a_forgotten_password_is_reset_by_email_where_there_is_email(
    owner, client, settings, mailoutbox
):
    assert "sends no email" in client.get("/password/forgot/").text
    settings.EMAIL_URL = "smtp://localhost"
    User.objects.update(email="owner@example.com")
    client.post("/password/forgot/", {"email": "owner@example.com"})
    assert choose_password(re.search(r"http://\S+", mailoutbox[0].body)[0])
    assert signs_in("owner", PASSWORD)


def test_a_fragment_asked_for_after_signing_out_reloads_the_page(owner):
    owner.post("/sign-out/")
    assert owner.get("/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_a_reset_email_names_the_public_address_and_is_not_sent_twice_running(
    owner, client, settings, mailoutbox
):
    settings.EMAIL_URL, settings.PUBLIC_URL = "smtp://localhost", "http://portal.test"
    User.objects.update(email="owner@example.com")
    for _ in range(3):
        client.post(
            "/password/forgot/", {"email": "owner@example.com"}, headers={"Host": "localhost"}
        )
    (email,) = mailoutbox
    assert "http://portal.test/password/" in email.body


def test_respelling_the_name_gives_no_more_guesses_and_a_new_password_ends_the_pause(owner):
    for number in range(10):
        signs_in(" " * number + "\N{FULLWIDTH LATIN SMALL LETTER O}wner", "a guess")
    assert not signs_in("owner", "owner's own password")
    assert choose_password(password_path(User.objects.get()))
    assert signs_in("owner", PASSWORD)
