"""The two ways of running, behind one interface."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psycopg2

from tests.deployment.servers import Postgres, Process, free_port
from tests.portal.live import PATIENCE, new_database, program, spawned_workers

CHECKOUT = Path(__file__).parents[2]


def clean_environment(**settings):
    """This checkout's programs, and none of the caller's own portal, bucket or proxy."""
    foreign = re.compile(r"CUTTERHEAD_|AWS_|COMPOSE_|DJANGO_|\w+_proxy", re.IGNORECASE)
    kept = {name: value for name, value in os.environ.items() if not foreign.match(name)}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    own = {"PATH": path, "AWS_EC2_METADATA_DISABLED": "true"}
    return kept | own | {name: str(value) for name, value in settings.items()}


def cutterhead(environment, *arguments):
    command = [sys.executable, "-m", "portal.cli", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


class Portal:
    """`parts` are Cutterhead's own processes. Use it in a `with`, which stops everything."""

    def __enter__(self):
        with ExitStack() as stack:
            stack.callback(self.stop)
            self.set_up(stack)
            self.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self.stop()
        self._stack.close()

    def set_up(self, stack):
        """Start the servers that the parts depend on."""

    def start(self):
        """Those that are not running. The web part migrates, so the others wait for it."""
        web, *others = self.parts
        if not web.running:
            web.start()
        for part in [part.launch() for part in others if not part.running]:
            part.wait()

    def stop(self, how=signal.SIGTERM):
        for part in self.parts:
            part.stop(how)

    def _announced(self):
        return self.web.has_said("Ctrl-C")

    def workers(self):
        return [w for part in self.parts if part.running for w in spawned_workers(part.process)]

    def sql(self, query):
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(query)
            return cursor.fetchall()

    def one(self, query):
        return self.sql(query)[0][0]

    def idle(self):
        active = "state IN ('queued', 'running', 'waiting')"
        return not self.one(f"SELECT count(*) FROM jobs_job WHERE {active}")

    @property
    def web(self):
        return self.parts[0]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def setup_link(self):
        return re.search(r"link: (\S+)", self.web.log)[1]

    @property
    def log(self):
        return "".join(part.log for part in self.parts)

    def entries(self):
        """The lines of the structured log, without one that a kill has cut short."""
        entries = []
        for line in self.log.splitlines():
            with suppress(ValueError):
                entries += [json.loads(line)] if line.startswith("{") else []
        return entries


class OneMachine(Portal):
    """`cutterhead serve`, with this many workers for fits."""

    def __init__(self, folder, data_dir=None, workers=2, **settings):
        self.port, self.data_dir = free_port(), data_dir or folder / "data"
        self.environment = clean_environment(
            CUTTERHEAD_DATA_DIR=self.data_dir, CUTTERHEAD_LOG_LEVEL="INFO", **settings
        )
        self.broker_url = f"sqla+sqlite:///{self.data_dir}/broker.sqlite3"
        serve = ["cutterhead", "serve", "--port", self.port, "--no-browser", "--workers", workers]
        self.parts = [Process(serve, folder / "serve.log", self._announced, env=self.environment)]

    def connect(self, name="portal"):
        return sqlite3.connect(self.data_dir / f"{name}.sqlite3", timeout=PATIENCE)

    @contextmanager
    def broker_lost(self):
        """SQLite has no server to stop: the file is locked, and its messages are deleted."""
        with closing(self.connect("broker")) as connection, connection:
            connection.execute("BEGIN EXCLUSIVE")
            connection.execute("DELETE FROM kombu_message")
            yield

    @contextmanager
    def database_down(self):
        with closing(self.connect()) as connection, connection:
            connection.execute("BEGIN EXCLUSIVE")
            yield


class Team(Portal):
    """The commands, variables and health checks of docker-compose.yml, as plain processes.

    Only places are changed: a volume becomes a folder, and an address a free port on loopback.
    The settings go in through .env. With `apart`, no two services share a data folder.
    """

    def __init__(self, folder, data_dir=None, *, apart=False, **settings):
        self.folder, self.data_dir, self.apart = folder, data_dir or folder / "data", apart
        self.ports = {inner: free_port() for inner in ("8000", "5432", "6379")}
        self.port = self.ports["8000"]
        self.services = compose_config(folder, **settings)["services"]
        self.parts = [self._service(name) for name in ("web", "workers", "sweeper")]
        self.environment = self.web.popen["env"]

    def set_up(self, stack):
        (self.folder / "secrets").mkdir()
        self.make_secrets()
        database = self.services["database"]
        said = self._environment("database")
        self.database = Postgres(
            *database["command"][1:],
            port=self.ports["5432"],
            user=said["POSTGRES_USER"],
            password=Path(said["POSTGRES_PASSWORD_FILE"]).read_text(),
        )
        stack.enter_context(self.database)
        # As the image does on its first start.
        self.database_url = new_database(self.database.url(), said["POSTGRES_USER"])
        program("redis-server")
        self.broker = stack.enter_context(self._service("broker"))
        password = self.secrets()["broker-password"]
        self.broker_url = f"redis://:{password}@127.0.0.1:{self.ports['6379']}/0"

    def make_secrets(self):
        command = self._local("secrets", self.services["secrets"]["command"])
        subprocess.run(command, env=self._environment("secrets"), check=True)

    def secrets(self):
        return {path.name: path.read_text() for path in (self.folder / "secrets").iterdir()}

    def healthy(self, name):
        kind, *test = self._local(name, self.services[name]["healthcheck"]["test"])
        command = ["sh", "-c", *test] if kind == "CMD-SHELL" else test
        return not subprocess.run(command, env=clean_environment(), capture_output=True).returncode

    def connect(self):
        return psycopg2.connect(self.database_url)

    @contextmanager
    def broker_lost(self):
        self.broker.stop(signal.SIGKILL)
        try:
            yield
        finally:
            self.broker.start()

    @contextmanager
    def database_down(self):
        self.database.stop()
        try:
            yield
        finally:
            self.database.start()

    def _service(self, name):
        def ready():
            return (name != "web" or self._announced()) and self.healthy(name)

        command = self._local(name, self.services[name]["command"])
        log = self.folder / f"{name}.log"
        return Process(command, log, ready, env=self._environment(name), cwd=self.folder)

    def _environment(self, name):
        """Settings are left as they are, since a random port or key may look like a place."""
        said = self.services[name].get("environment", {})
        places = [key for key in said if re.search("(DIR|FILE|DATABASE_URL|BROKER_URL)$", key)]
        moved = zip(places, self._local(name, [said[key] for key in places]), strict=True)
        return clean_environment(**(said | dict(moved)))

    def _local(self, name, words):
        places = self.ports | {
            "0.0.0.0": "127.0.0.1",
            "@database": "@127.0.0.1",
            "//broker": "//127.0.0.1",
            "/secrets": self.folder / "secrets",
            "/data": self.folder / f"{name}-data" if self.apart else self.data_dir,
            "/tmp/pulse": self.folder / f"{name}.pulse",
        }
        pattern = re.compile(rf"({'|'.join(map(re.escape, places))})\b")
        return [pattern.sub(lambda m: str(places[m[0]]), w.replace("$$", "$")) for w in words]


def compose_config(folder, **settings):
    """The compose file as the compose client understands it, with these settings in .env."""
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    where = ["--file", CHECKOUT / "docker-compose.yml", "--project-directory", folder]
    command = [program("docker-compose"), *where, "config", "--format", "json"]
    answer = subprocess.run(command, env=clean_environment(), capture_output=True, text=True)
    assert (answer.returncode, answer.stderr) == (0, "")
    return json.loads(answer.stdout)
