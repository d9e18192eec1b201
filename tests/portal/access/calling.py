"""Making a rule's request as someone, and seeing what it did."""

import io
import json
import re
from dataclasses import dataclass
from urllib.parse import urlencode

from django.db import connection, transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse

from portal.accounts.models import User
from tests.portal.access.rules import RULES

WRITE = re.compile(r'(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "(\w+)"')
# What looking leaves behind: a session, a cache, a token's count, and when a link was opened.
TRACES = re.compile(
    r'"django_session"|INTO "dashboards_logbook"|SET "minute" =|SET "last_opened_at" ='
)


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes
    changed: set[str]

    @property
    def text(self):
        return self.body.decode(errors="replace")

    @property
    def asks_to_sign_in(self):
        return self.status == 401 or self.headers.get("Location", "").startswith("/sign-in/?next=")


class Caller:
    def __init__(self, things, user=None, token=None, **client):
        self.things = things
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.client = Client(headers=headers, raise_request_exception=False, **client)
        if user:
            backend = "django.contrib.auth.backends.ModelBackend"
            self.client.force_login(User.objects.get(username=user), backend)

    def looked_up(self, value):
        if isinstance(value, dict):
            return {name: self.looked_up(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.looked_up(each) for each in value]
        return self.things.get(value, value)

    def path(self, name, words=None):
        return reverse(name, args=self.looked_up(words or RULES[name].words))

    def call(self, name, method="GET", *, words=None, query=None, sends=None):
        """The rule's request, with these changes. What it does is undone."""
        rule = RULES[name]
        asked = urlencode(self.looked_up(rule.query) | (query or {}), doseq=True)
        data = self.looked_up(rule.sends) | (sends or {})
        body = ("",) if method == "GET" else _encoded(data, as_json=name.startswith("api:"))
        changed, cookies = set(), self.client.cookies.output(attrs=[], header="", sep=";")

        def watch(execute, sql, *rest):
            if (write := WRITE.match(sql)) and not TRACES.search(sql):
                changed.add(write[1])
            return execute(sql, *rest)

        with transaction.atomic(), connection.execute_wrapper(watch):
            response = self.client.generic(method, f"{self.path(name, words)}?{asked}", *body)
            answer = Answer(response.status_code, response.headers, response.getvalue(), changed)
            transaction.set_rollback(True)
        self.client.cookies = type(self.client.cookies)(cookies)
        return answer


def _encoded(data, as_json):
    if as_json and "file" not in data:
        return json.dumps(data), "application/json"
    if isinstance(data.get("file"), bytes):
        data = data | {"file": io.BytesIO(data["file"])}
    # As a browser's form has, even when it has no other field.
    return encode_multipart(BOUNDARY, data | {"csrfmiddlewaretoken": ""}), MULTIPART_CONTENT
