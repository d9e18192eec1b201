from argparse import Namespace

import pytest
from django.test import Client

from analytics.errors import InputError
from portal.cli import password


@pytest.fixture(autouse=True)
def _in_the_tests_own_portal(monkeypatch):
    monkeypatch.setattr(password, "set_up_django", lambda args: None)


def test_the_link_leads_to_the_portals_port_and_asks_for_a_password(owner, capsys):
    password.run(Namespace(user=owner.user.username, port=8121))
    _, path = capsys.readouterr().out.strip().split("http://127.0.0.1:8121")
    assert "new_password1" in Client().get(path, follow=True).text


def test_an_unknown_user_is_named():
    with pytest.raises(InputError, match='no user "nobody"'):
        password.run(Namespace(user="nobody", port=8000))
