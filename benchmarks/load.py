"""Page times for 50 signed-in people, on an idle portal and while every fit worker trains.

python -m benchmarks.load [--team] [--seconds 25]
"""

import argparse
import random
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from urllib3.exceptions import HTTPError

from benchmarks.measure import print_table
from tests.deployment.portals import OneMachine, Team
from tests.deployment.scene import simulated_log
from tests.deployment.visitor import Visitor
from tests.portal.live import wait_until

PEOPLE = 50
# Between one page and the next.
READING_SECONDS = (1, 7)
FITS_RUNNING = "SELECT count(*) FROM jobs_job WHERE kind = 'fit' AND state = 'running'"


def browse(person, pages, seconds, seed):
    """The time of each page, or NaN for an error. A seed asks for the same pages in each phase."""
    chance, times, end = random.Random(seed), [], time.monotonic() + seconds
    time.sleep(chance.uniform(0, np.mean(READING_SECONDS)))
    while time.monotonic() < end:
        started = time.perf_counter()
        try:
            opened = person.send(chance.choice(pages)).status == 200
        except HTTPError:
            opened = False
        times.append(time.perf_counter() - started if opened else np.nan)
        time.sleep(chance.uniform(*READING_SECONDS))
    return times


def phase(portal, people, pages, seconds):
    """Pages, errors, the median and 95th percentile in ms, and the cores that workers used."""
    workers, started = portal.workers(), time.monotonic()
    before = sum(sum(worker.cpu_times()[:2]) for worker in workers)
    with ThreadPoolExecutor(PEOPLE) as pool:
        visits = [pool.submit(browse, p, pages, seconds, seed) for seed, p in enumerate(people)]
    times = 1000 * np.concatenate([visit.result() for visit in visits])
    used = sum(sum(worker.cpu_times()[:2]) for worker in workers) - before
    cores = used / (time.monotonic() - started)
    return len(times), int(np.isnan(times).sum()), *np.nanpercentile(times, [50, 95]), cores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--team", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--seconds", type=int, default=25, help="of each phase")
    args = parser.parse_args()
    way = Team if args.team else OneMachine
    with tempfile.TemporaryDirectory() as folder, way(Path(folder)) as portal:
        owner = Visitor(portal.url).sign_up(portal.setup_link, "owner").start_project()
        log = owner.upload(simulated_log(hours=24)).log
        with ThreadPoolExecutor(2) as pool:
            people = list(pool.map(owner.colleague, [f"person{n}" for n in range(PEOPLE)]))
        wait_until(portal.idle, "the log and its automatic studies")
        owner.run(log, "pca-lstm", epochs=3)
        wait_until(portal.idle, "a result to look at")
        # Without the forms, of which every study and every run has its own.
        forms = re.compile(r"/(studies/.+|clone|new|edit|password)/$")
        pages = [page for page in people[0].pages() if not forms.search(page)]

        idle = phase(portal, people, pages, args.seconds)
        owner.run(log, "comparative", seeds=20)
        wait_until(lambda: portal.one(FITS_RUNNING) == 2, "both workers to train")
        busy = phase(portal, people, pages, args.seconds)
        assert not portal.idle(), "The study ended before the measuring did."
    headings = [
        "Workers",
        "Pages",
        "Errors",
        "Median (ms)",
        "95th percentile (ms)",
        "Cores in fits",
    ]
    print_table(headings, [("idle", *idle), ("training", *busy)])
    print(f"\n{len(pages)} different pages. The 95th percentile is {busy[3] / idle[3]:.2f} x idle.")


if __name__ == "__main__":
    main()
