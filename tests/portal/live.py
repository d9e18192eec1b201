"""A real `cutterhead serve`, and a real browser to use it with."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil
import psycopg2
import pytest

# Generous, since a test machine may be busy: a passing test never waits this long.
PATIENCE = 240
PASSWORD = "a ladder and two spuds"


def wait_until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return found


def missing(what):
    """A test that lacks something skips, but never in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This needs {what}")


def program(name):
    return shutil.which(name) or missing(name)


def new_database(server_url, name):
    """Makes an empty one on that PostgreSQL server, and returns its address."""
    with closing(psycopg2.connect(server_url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


def spawned_workers(process):
    """Oldest first, so at the start the one kept for quick jobs comes before the others."""
    spawned = []
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            spawned += [child] * ("spawn_main" in " ".join(child.cmdline()))
    return sorted(spawned, key=lambda worker: (worker.create_time(), worker.pid))


def gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


class LivePortal:
    """Keyword arguments are CUTTERHEAD_* settings. Use it in a `with`, which stops it."""

    def __init__(self, folder, *arguments, **settings):
        # Users' folders have such names, and the broker's address is made from it.
        self.data_dir = folder / "portal; 100% 数据"
        self.output = folder / "portal.log"
        self.arguments = arguments or ("--workers", "1")
        if server := os.environ.get("CUTTERHEAD_DATABASE_URL"):
            settings.setdefault("DATABASE_URL", new_database(server, f"live{secrets.token_hex(8)}"))
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("CUTTERHEAD_")}
        self.environment = inherited | {f"CUTTERHEAD_{k}": str(v) for k, v in settings.items()}

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        serve = ["serve", "--port", "0", "--no-browser", "--data-dir", self.data_dir]
        with self.output.open("w") as output:
            self.process = psutil.Popen(
                [sys.executable, "-m", "portal.cli", *serve, *self.arguments],
                env=self.environment,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        wait_until(lambda: "Ctrl-C" in self.log or self.process.poll() is not None, "the portal")
        assert self.process.poll() is None, self.log
        self.url = re.search(r"is at (\S+)/ ", self.log)[1]
        self.setup_link = next(iter(re.findall(r"link: (\S+)", self.log)), None)
        return self

    def stop(self):
        with suppress(psutil.NoSuchProcess):
            self.process.terminate()
        self.process.wait(PATIENCE)

    @property
    def log(self):
        return self.output.read_text(errors="replace")

    def workers(self):
        return spawned_workers(self.process)

    def sign_up(self, page, name="engineer"):
        """Make the first account through the one-time link, which also signs it in."""
        page.goto(self.setup_link)
        page.get_by_label("User name").fill(name)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("The same again").fill(PASSWORD)
        page.get_by_role("button", name="Create the account").click()


@contextmanager
def watched_page(url):
    """A page on which a console error, or a request to another host than `url`, fails the test.

    A test that expects an error takes it out of `page.problems`.
    """
    from playwright.sync_api import expect, sync_playwright

    chromium = program("chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        context = browser.new_context(base_url=url, viewport={"width": 1280, "height": 900})
        context.set_default_timeout(PATIENCE * 1000)
        problems = []
        own = (f"{url}/", "data:", "blob:")
        context.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
        context.on("console", lambda said: said.type == "error" and problems.append(said.text))
        context.on("weberror", lambda thrown: problems.append(str(thrown.error)))
        page = context.new_page()
        page.problems = problems
        yield page
        browser.close()
    assert problems == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def begin_upload(page, project="North Channel"):
    """From the list of projects, through a new project and vessel, to the page of uploads."""
    follow(page, "New project")
    page.get_by_label("Name").fill(project)
    press(page, "Create the project")
    page.get_by_label("Name").fill("Heron")
    page.get_by_label("Pipe diameter").fill("0.8")
    press(page, "Add the vessel")
    follow(page, "Upload a log")


def charts_drawn(page):
    """Waits for every chart of a result, and returns how many have marks in them."""
    page.wait_for_function(
        "() => document.querySelector('.result') && !document.querySelector('.chart:not(.drawn)')"
    )
    return page.locator(".chart:has(.trace, .hm)").count()
