"""Someone at a browser, as far as the server can tell."""

import re
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urljoin

import urllib3

from tests.portal.live import PASSWORD, PATIENCE


class Visitor:
    def __init__(self, url, **connection):
        self.url, self.cookies = url, SimpleCookie()
        self.pool = urllib3.PoolManager(timeout=PATIENCE, retries=False, **connection)

    def headers(self):
        token = self.cookies.get("cutterhead_csrf")
        return {
            "Cookie": "; ".join(f"{name}={each.value}" for name, each in self.cookies.items()),
            "X-CSRFToken": token.value if token else "",
            "Origin": self.url,
            "Accept": "*/*",
            "Content-Type": "application/x-www-form-urlencoded",
        }

    def send(self, path, body=None):
        method, url = "GET" if body is None else "POST", urljoin(self.url, path)
        headers = self.headers()
        if isinstance(body, bytes | memoryview):
            headers["Content-Type"] = "application/octet-stream"
        answer = self.pool.request(method, url, body=body, headers=headers, redirect=False)
        for cookie in answer.headers.getlist("Set-Cookie"):
            self.cookies.load(cookie)
        return answer

    def get(self, path):
        answer = self.send(path)
        assert answer.status == 200, (path, answer.status, answer.data[:500])
        return answer.data

    def post(self, path, **fields):
        answer = self.send(path, urlencode(fields, doseq=True))
        assert answer.status < 400, (path, answer.status, answer.data[-2000:])
        return answer

    def create(self, path, **fields):
        """Post a form, and return the id in the address that it leads to."""
        answer = self.post(path, **fields)
        assert answer.status == 302, answer.data.decode()
        return int(re.search(r"/(\d+)/", answer.headers["Location"])[1])

    def sign_up(self, link, name):
        self.get(link)
        assert self.post(link, username=name, password1=PASSWORD, password2=PASSWORD).status == 302
        return self

    def sign_in(self, name):
        self.get("/sign-in/")
        assert self.post("/sign-in/", username=name, password=PASSWORD).status == 302
        return self

    def start_project(self):
        self.project = self.create("/projects/new/", name="North Channel")
        self.vessel = self.create(f"/projects/{self.project}/vessels/new/", name="Heron")
        return self

    def invitation(self):
        fields = {"invite-recipient": "A colleague", "invite-role": 2}
        page = self.post(f"/projects/{self.project}/invite/", **fields).data.decode()
        return re.search(r"https?://[\w.:]+/join/[\w-]+/", page)[0]

    def colleague(self, name):
        other = Visitor(self.url).sign_up(self.invitation(), name)
        other.project, other.vessel = self.project, self.vessel
        return other

    def pages(self):
        """Follows every link from the start, and gives each page's path. All have to open."""
        found, waiting = ["/"], ["/"]
        while waiting:
            path = waiting.pop(0)
            answer = self.send(path)
            assert answer.status in (200, 302), (path, answer.status)
            if answer.status == 200 and "Content-Disposition" not in answer.headers:
                yield path
                links = re.findall(r'<a [^>]*href="(/[^"?#.]*)"', answer.data.decode())
                new = [link for link in dict.fromkeys(links) if link not in found]
                found += new
                waiting += new

    def upload(self, content):
        return Upload(self, content).finish()

    def run(self, log, kind, **options):
        return self.create(f"/logs/{log}/studies/{kind}/", **options)


class Upload:
    """What upload.js does."""

    def __init__(self, visitor, content):
        self.visitor, self.content = visitor, content
        self.begin_url = f"/vessels/{visitor.vessel}/upload/"
        self.begin()

    def begin(self):
        """A second time, this asks how much has arrived."""
        described = {"name": "day.csv", "size": len(self.content), "key": "same"}
        vars(self).update(self.visitor.post(self.begin_url, **described).json())
        self.log, self.file = (int(re.search(r"\d+", u)[0]) for u in (self.log_url, self.chunk_url))

    def send_chunk(self):
        chunk = self.content[self.received :][: self.chunk_bytes]
        answer = self.visitor.send(f"{self.chunk_url}?offset={self.received}", chunk)
        if answer.status == 200:
            self.received = answer.json()["received"]
        return answer

    def finish(self):
        while self.received < len(self.content):
            answer = self.send_chunk()
            assert answer.status == 200, answer.data
        return self
