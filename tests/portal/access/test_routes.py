"""Every route, with every method, as everyone."""

import pytest
from django.urls import URLResolver, get_resolver

from portal.api.root import api
from tests.portal.access.calling import Caller
from tests.portal.access.rules import ADMINISTRATORS, ANYONE, MEMBERS, RULES
from tests.portal.access.world import MARKUP, OURS, THEIRS

# Whose session and which token each brings, and what that makes them to a page and to the API.
CALLERS = {
    "owner": ("owner", "owner's token", "owner", "owner"),
    "editor": ("editor", "editor's token", "editor", "editor"),
    "viewer": ("viewer", "viewer's token", "viewer", "viewer"),
    "outsider": ("outsider", "outsider's token", "outsider", "outsider"),
    "administrator": ("administrator", None, "administrator", "visitor"),
    "removed member": ("removed", "removed's token", "removed", "visitor"),
    "closed account": ("closed", "closed's token", "visitor", "visitor"),
    "visitor": (None, None, "visitor", "visitor"),
    "revoked token": (None, "revoked token", "visitor", "visitor"),
    "read-only token": (None, "read-only token", "visitor", "viewer"),
}
REFUSALS = (401, 403, 404, 405)
# Holding the secret in their address is what opens these.
BY_SECRET = {"projects:join", "reports:shared", "reports:shared_file", "accounts:choose_password"}
# An administrator reads the names of all people and projects there.
ADMINISTRATION = {name for name, rule in RULES.items() if ADMINISTRATORS in rule.who.values()}


def routes(resolver, prefix=""):
    for each in resolver.url_patterns:
        if isinstance(each, URLResolver):
            yield from routes(each, f"{prefix}{each.namespace}:" if each.namespace else prefix)
        else:
            yield prefix + (each.name or str(each.pattern))


def test_every_route_has_a_rule_and_every_rule_a_route():
    # Those without a name only lead to the API's documentation.
    named = set(routes(get_resolver())) - {"api/", "^api/", "api:api-root"}
    assert named ^ set(RULES) == set()


def test_every_method_of_the_api_has_a_rule():
    for operations in api.get_openapi_schema()["paths"].values():
        for method, operation in operations.items():
            assert list(RULES[f"api:{operation['operationId']}"].who) == [method.upper()]


@pytest.mark.parametrize("who", CALLERS)
def test_each_route_lets_in_whom_its_rule_names_and_no_one_else(world, who):
    user, token, on_pages, on_api = CALLERS[who]
    caller = Caller(world[OURS], user, (world[THEIRS] | world[OURS]).get(token))
    faults = []
    for name, rule in RULES.items():
        in_api = name.startswith("api:")
        standing = on_api if in_api else on_pages
        for method in rule.who if in_api else ("GET", "POST"):
            answer = caller.call(name, method)
            faults += [
                f"{method} {name}: {fault} ({answer.status})"
                for fault in _faults(name, method, standing, answer)
            ]
    assert faults == []


def _faults(name, method, standing, answer):
    who = RULES[name].who
    # A page that only shows takes a POST for a GET, or refuses it.
    allowed = standing in who.get(method, who.get("GET", ()))
    refused = answer.status in REFUSALS or answer.asks_to_sign_in
    if answer.status >= 500:
        yield "it broke"
    if allowed and method in who and (refused or (method == "GET" and answer.status >= 400)):
        yield "refused"
    if not allowed and not refused:
        yield "let in"
    if answer.changed and (method == "GET" or method not in who or not allowed):
        yield f"changed {answer.changed}"
    if standing not in MEMBERS and name not in ADMINISTRATION and answer.status == 403:
        yield "told that it exists"
    own_name = standing == "removed" or (standing == "administrator" and name in ADMINISTRATION)
    if standing not in MEMBERS and OURS in answer.text and name not in BY_SECRET and not own_name:
        yield "showed the project's words"
    if "html" in answer.headers.get("Content-Type", "") and MARKUP in answer.text:
        yield "a name became markup"
    if "'self'" not in answer.headers.get("Content-Security-Policy", ""):
        yield "no content security policy"


def test_a_session_opens_no_part_of_the_api(world):
    caller = Caller(world[OURS], "owner")
    for name, rule in RULES.items():
        for method, who in rule.who.items():
            if name.startswith("api:") and who != ANYONE:
                assert caller.call(name, method).status == 401, name


def test_no_page_takes_a_post_from_another_site(world):
    caller = Caller(world[OURS], "owner", enforce_csrf_checks=True)
    for name in RULES:
        if not name.startswith("api:"):
            answer = caller.call(name, "POST")
            assert (answer.status, answer.changed) == (403, set()), name


@pytest.mark.parametrize(
    ("user", "own", "other"), [("owner", OURS, THEIRS), ("outsider", THEIRS, OURS)]
)
def test_a_vessel_on_two_projects_shows_each_nothing_of_the_other(world, user, own, other):
    caller = Caller(world[own], user, world[own][f"{user}'s token"])
    shown = {name: caller.call(name).text for name, rule in RULES.items() if "GET" in rule.who}
    assert [name for name, text in shown.items() if other in text] == []
    assert sum(own in text for text in shown.values()) > 50
