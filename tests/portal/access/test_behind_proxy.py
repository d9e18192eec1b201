"""A real web server, called as a TLS proxy would call it."""

import re
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

import pytest

from tests.portal.live import PASSWORD, PATIENCE, LivePortal, wait_until

SITE = "https://portal.test"


def post(port, path, fields, forwarded_for):
    """The status and cookies. The proxy adds the caller's address to whatever they claimed."""
    headers = {
        "Host": urlsplit(SITE).netloc,
        "Origin": SITE,
        "X-Forwarded-Proto": "https",
        "X-Forwarded-For": forwarded_for,
        "Content-Type": "application/x-www-form-urlencoded",
        "Cookie": f"cutterhead_csrf={'a' * 32}",
        "X-CSRFToken": "a" * 32,
    }
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.request("POST", path, urlencode(fields), headers)
    answer = connection.getresponse()
    connection.close()
    return answer.status, SimpleCookie("; ".join(answer.headers.get_all("Set-Cookie", [])))


@pytest.mark.slow
def test_guessing_pauses_the_guesser_alone_whatever_address_they_claim(tmp_path):
    with LivePortal(tmp_path, "--only", "web", URL=SITE, LOG_LEVEL="DEBUG") as portal:
        listening = wait_until(portal.process.net_connections)
        port = next(each.laddr.port for each in listening if each.status == "LISTEN")

        def sign_in(password, forwarded_for):
            return post(port, "/sign-in/", {"username": "ada", "password": password}, forwarded_for)

        account = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
        assert post(port, urlsplit(portal.setup_link).path, account, "192.0.2.1")[0] == 302
        for guess in range(10):
            sign_in(f"wrong word {guess}", f"198.51.100.{guess}, 192.0.2.66")
        assert sign_in(PASSWORD, "192.0.2.1, 192.0.2.66")[0] == 429
        status, cookies = sign_in(PASSWORD, "192.0.2.1")

    assert status == 302
    session = cookies["cutterhead_session"]
    assert (session["secure"], session["httponly"], session["samesite"]) == (True, True, "Lax")
    assert cookies["cutterhead_csrf"]["secure"]
    assert "Locking out" in portal.log
    assert not re.search(f"{PASSWORD}|wrong word|{session.value}", portal.log)
