"""Every wait that a user meets, through the command line, the pages and the API.

python -m benchmarks.everything [--days 1 10 100] [--through command page api] [--studies KIND...]

A day is 10,800 rows of 256 simulated channels; heave gets as many rows of a simulated sea.
"""

import argparse
import re
import secrets
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
import urllib3

from analytics.logs.simulator import simulate, write_csv
from analytics.studies.registry import STUDIES
from benchmarks.logs import write_sea
from benchmarks.measure import CUTTERHEAD, measure, measure_during, print_table
from tests.deployment.portals import OneMachine
from tests.deployment.visitor import Visitor

ROWS_A_DAY = 10_800
LIVE_ROWS = 10


@dataclass(frozen=True)
class Logs:
    folder: Path
    dredger: Path
    sea: Path

    def of(self, kind):
        return self.sea if kind == "heave" else self.dredger


def write_logs(folder, days, seed):
    logs = Logs(folder, folder / "dredger.csv", folder / "sea.csv")
    write_csv(simulate(24 * days, seed, channels=256), logs.dredger)
    write_sea(logs.sea, ROWS_A_DAY * days / 2, rate_hz=2, seed=seed)
    return logs


def through_command(logs, kinds):
    yield "--help", measure(*CUTTERHEAD, "--help")
    yield "read", measure(*CUTTERHEAD, "read", logs.dredger, "--out", logs.folder / "log.parquet")
    for kind in kinds:
        out = logs.folder / kind
        yield kind, measure(*CUTTERHEAD, "study", kind, logs.of(kind), "--out", out)
        if kind in ("sensor", "heave"):
            predict = ["predict", out / "model.zip", logs.of(kind), "--out", out / "estimates.csv"]
            yield f"predict, {kind}", measure(*CUTTERHEAD, *predict)


class Session:
    """A fresh portal, so that no interface finds the fits of another."""

    def __init__(self, portal):
        self.portal, self.process = portal, psutil.Process(portal.web.process.pid)
        self.visitor = Visitor(portal.url).sign_up(portal.setup_link, "engineer").start_project()
        self.project, self.vessel = self.visitor.project, self.visitor.vessel
        tokens = self.visitor.post(f"/projects/{self.project}/tokens/", name="Benchmark")
        self.token = re.search(r'data-copy="([^"]+)"', tokens.data.decode())[1]

    def timed(self, work, *arguments):
        return measure_during(partial(work, *arguments), self.process)

    def api(self, method, path, **request):
        headers = {"Authorization": f"Bearer {self.token}"}
        url = f"{self.portal.url}/api{path}"
        answer = urllib3.request(method, url, headers=headers, timeout=None, **request)
        assert answer.status < 400, answer.data
        return answer

    def until(self, condition):
        while not condition():
            time.sleep(0.1)
        assert not self.portal.sql("SELECT title, error FROM jobs_job WHERE state = 'failed'")

    def until_read(self, log):
        self.until(lambda: self.api("GET", f"/logs/{log}").json()["current"])

    def newest(self, table):
        return self.portal.one(f"SELECT max(id) FROM {table}")


def through_page(session, logs, kinds):
    visitor, read = session.visitor, {}

    def upload(file):
        read[file] = visitor.upload(memoryview(file.read_bytes())).log
        session.until_read(read[file])

    def study(kind):
        run = visitor.run(read[logs.of(kind)], kind)
        session.until(session.portal.idle)
        assert b"verdict" in visitor.get(f"/runs/{run}/")

    yield from _intake(session, upload, logs)
    log = read[logs.dredger]
    channels = "channel=Concentration+(%25)&channel=Flow+velocity+(m/s)"
    pages = {
        "channels": f"/logs/{log}/channels/",
        "quality (cleaning)": f"/logs/{log}/quality/",
        "explorer": f"/logs/{log}/explorer/lines/?{channels}",
        "project dashboard": f"/projects/{session.project}/",
        "vessel dashboard": f"/vessels/{session.vessel}/",
        "fleet": "/fleet/",
    }
    yield from ((name, session.timed(visitor.get, path)) for name, path in pages.items())
    yield from ((kind, session.timed(study, kind)) for kind in kinds)

    def export():
        report = visitor.create(f"/projects/{session.project}/day-report/", day="2026-06-01")
        version = visitor.create(f"/reports/{report}/publish/")
        visitor.get(f"/published/{version}/report.html")

    yield "report export", session.timed(export)


def through_api(session, logs, kinds):
    api, read = session.api, {}

    def upload(file):
        log = api("POST", f"/vessels/{session.vessel}/logs", fields={"name": file.name})
        read[file] = log.json()["id"]
        described = {"name": file.name, "size": file.stat().st_size, "key": file.name}
        begun = api("POST", f"/logs/{read[file]}/uploads", json=described).json()
        with file.open("rb") as stream:
            for offset in range(0, described["size"], begun["chunk_bytes"]):
                chunk = stream.read(begun["chunk_bytes"])
                api("PUT", f"/files/{begun['id']}/content?offset={offset}", body=chunk)
        session.until_read(read[file])

    def study(kind):
        run = api("POST", f"/logs/{read[logs.of(kind)]}/runs", json={"kind": kind}).json()["id"]
        session.until(session.portal.idle)
        api("GET", f"/runs/{run}/files/result.json")

    yield from _intake(session, upload, logs)
    yield "vessel dashboard", session.timed(api, "GET", f"/vessels/{session.vessel}/production")
    for kind in kinds:
        yield kind, session.timed(study, kind)
        if kind == "sensor":
            yield f"predict, {LIVE_ROWS} live rows", _live_rows(session, logs)

    def export():
        report = api("POST", "/reports", json={"title": "A day", "day": "2026-06-01"}).json()
        version = api("POST", f"/reports/{report['id']}/publish").json()
        api("GET", f"/published/{version['id']}/file")

    yield "report export", session.timed(export)


def _intake(session, upload, logs):
    upload(logs.sea)
    yield "upload, read and clean", session.timed(upload, logs.dredger)
    yield "automatic studies", session.timed(session.until, session.portal.idle)


def _live_rows(session, logs):
    sensor = session.api("POST", f"/runs/{session.newest('studies_run')}/sensor").json()
    session.api("POST", f"/sensors/{sensor['id']}/activate")
    session.until(session.portal.idle)
    table = pd.read_csv(logs.dredger, nrows=2 * LIVE_ROWS).rename(columns={"Time": "time"})
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    post = partial(session.api, "POST", f"/vessels/{session.vessel}/live")
    post(json={"rows": rows[:LIVE_ROWS]})
    return session.timed(lambda: post(json={"rows": rows[LIVE_ROWS:]}))


def waits(interface, logs, kinds):
    if interface == "command":
        yield from through_command(logs, kinds)
        return
    with tempfile.TemporaryDirectory() as folder:
        portal = OneMachine(Path(folder))
        try:
            yield "first start", measure_during(portal.start, psutil.Process())
            through = through_page if interface == "page" else through_api
            yield from through(Session(portal), logs, kinds)
        finally:
            portal.stop()


def rows(args):
    for days in args.days:
        with tempfile.TemporaryDirectory() as folder:
            # In a process of its own, so that this one stays small.
            with ProcessPoolExecutor(1) as aside:
                logs = aside.submit(write_logs, Path(folder), days, args.seed).result()
            for interface in args.through:
                for task, measured in waits(interface, logs, args.studies):
                    yield days, interface, task, measured.seconds, measured.peak_mb


def main():
    interfaces = ["command", "page", "api"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--through", nargs="+", choices=interfaces, default=interfaces)
    parser.add_argument("--studies", nargs="*", choices=list(STUDIES), default=list(STUDIES))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: new")
    args = parser.parse_args()
    print(f"Seed {args.seed}")
    print_table(["Days", "Through", "Task", "Seconds", "Largest process (MB)"], rows(args))


if __name__ == "__main__":
    main()
