"""Whatever is put in an address, a query or a form's field, the answer is not a server error."""

from html.parser import HTMLParser

import pytest
from django.urls import NoReverseMatch

from analytics.studies.registry import STUDIES
from tests.portal.access.calling import Caller
from tests.portal.access.rules import ADMINISTRATORS, RULES
from tests.portal.access.world import OURS

ODD = {
    "NUL": "a\0b",
    "NaN": "nan",
    "infinite": "-inf",
    "huge": "9" * 30,
    "vast": "1e308",
    "tiny": "1e-320",
    "negative": "-1",
    "not quite digits": "²٣",
    "long": "x" * 5000,
    "empty": "",
    "first day": "0001-01-01 00:00",
    "last day": "9999-12-31 23:59",
    "a path": "../../secret-key",
}


class Forms(HTMLParser):
    """By address, what each form of the pages that it is fed would send as it stands."""

    def __init__(self):
        super().__init__()
        self.by_address, self.fields, self.address = {}, {}, ""

    def read(self, address, page):
        self.address = address
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        said = dict(attrs)
        if tag == "form":
            action = said.get("action") or said.get("hx-post") or self.address
            self.fields = self.by_address.setdefault(action, {})
        elif tag in ("input", "select", "textarea") and said.get("name"):
            self.last = said["name"]
            unticked = said.get("type") == "checkbox" and "checked" not in said
            value = said.get("value") or ("Some text" if "required" in said else "")
            self.fields[self.last] = self.fields.get(self.last, []) if unticked else value
        elif tag == "option" and "selected" in said:
            self.fields[self.last] = said.get("value", "")


def _requests():
    for name, rule in RULES.items():
        yield name, rule.words
    for kind in STUDIES:
        yield "studies:form", ["log", kind]


def _variants(caller, name, words, odd, forms):
    """The rule's request, with the odd value in one place at a time."""
    rule, path = RULES[name], caller.path(name, words)
    for method in rule.who:
        for at in range(len(words)):
            yield method, {"words": [*words[:at], odd, *words[at + 1 :]]}
        for key in rule.query:
            yield method, {"words": words, "query": {key: odd}}
        if method != "GET":
            fields = forms.by_address.get(path, {}) | caller.looked_up(rule.sends)
            for key in fields.keys() - {"csrfmiddlewaretoken"}:
                yield method, {"words": words, "sends": fields | {key: odd}}


@pytest.mark.slow
@pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
def test_an_odd_value_anywhere_is_answered_without_a_fault(world, odd):
    owner = Caller(world[OURS], "owner", world[OURS]["owner's token"])
    administrator = Caller(world[OURS], "administrator")
    requests = [
        (administrator if ADMINISTRATORS in RULES[name].who.values() else owner, name, words)
        for name, words in _requests()
    ]
    forms = Forms()
    for caller, name, words in requests:
        if "GET" in RULES[name].who and not name.startswith("api:"):
            forms.read(caller.path(name, words), caller.call(name, words=words).text)
    assert sum(map(len, forms.by_address.values())) > 200

    broken = []
    for caller, name, words in requests:
        for method, changes in _variants(caller, name, words, odd, forms):
            try:
                status = caller.call(name, method, **changes).status
            except NoReverseMatch:  # no address has that shape
                continue
            if status >= 500:
                where = [
                    key
                    for part in ("query", "sends")
                    for key, value in changes.get(part, {}).items()
                    if value is odd
                ]
                broken.append(f"{method} {name} {words} {where}")
    assert broken == []
