"""200 uploads and studies, while a worker chosen at random is killed every few seconds.

python -m benchmarks.soak [--team] [--jobs 200]

The studies are the fault tests' drill, whose fits only take time and sign a ledger. That shows
from outside the portal how often each was computed, and spares every new worker loading torch.
"""

import argparse
import random
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.measure import print_table
from tests.deployment.portals import OneMachine, Team
from tests.deployment.scene import Scene, drill_settings, small_log

KILL_EVERY_SECONDS = (2, 6)
FITS_A_STUDY = 2
LONGEST_SECONDS = 1800


def kill_workers(portal, stop, killed):
    chance = random.Random(0)
    while not stop.wait(chance.uniform(*KILL_EVERY_SECONDS)):
        with suppress(psutil.NoSuchProcess, IndexError):
            victim = chance.choice(portal.workers())
            victim.kill()
            killed.append(victim)


def soak(scene, jobs):
    uploads, runs, deadline = [], [], time.monotonic() + LONGEST_SECONDS
    for number in range(jobs):
        person = (scene.engineer, scene.colleague)[number % 2]
        if number % 4 < 2:
            uploads.append(person.upload(small_log(seed=number)))
        else:
            runs.append(scene.drill(person, fits=FITS_A_STUDY, free=FITS_A_STUDY, seconds=0.25))
    while not scene.portal.idle() and time.monotonic() < deadline:
        time.sleep(0.5)
    return uploads, runs


def audit(scene, uploads, runs):
    portal = scene.portal
    # The scene's own log came first.
    asked = Counter(
        s for (s,) in portal.sql("SELECT state FROM jobs_job WHERE key = '' AND id > 1")
    )
    ends = Counter(entry["job"] for entry in portal.entries() if entry.get("outcome") == "done")
    versions = portal.sql("SELECT count(*) FROM datasets_logversion GROUP BY dataset_id")
    failed = {pk for (pk,) in portal.sql("SELECT id FROM jobs_job WHERE state = 'failed'")}
    unread = portal.sql("SELECT id FROM datasets_sourcefile WHERE state <> 'read'")
    for upload in uploads:
        if (upload.file,) not in unread:
            scene.whole(upload)
    for run in runs:
        if run.job not in failed:
            run.finish()
    return {
        "Done, with the content checked": asked["done"],
        "Failed with its reason, after three kills": asked["failed"],
        "Lost": len(uploads) + len(runs) - asked["done"] - asked["failed"],
        "Finished twice": sum(n > 1 for n in [*ends.values(), *(n for (n,) in versions)]),
        "Attempts cut short": portal.one("SELECT sum(mishaps) FROM jobs_job"),
        "Fits begun again": sum(max(n - 1, 0) for run in runs for n in run.starts()),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--team", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--jobs", type=int, default=200, choices=range(1, 201), metavar="N")
    args = parser.parse_args()
    way, stop, killed = Team if args.team else OneMachine, threading.Event(), []
    with tempfile.TemporaryDirectory() as name, way(Path(name), **drill_settings(name)) as portal:
        scene, started = Scene(portal, Path(name)), time.monotonic()
        killer = threading.Thread(target=kill_workers, args=(portal, stop, killed))
        killer.start()
        try:
            uploads, runs = soak(scene, args.jobs)
        finally:
            stop.set()
            killer.join()
        facts = {"Jobs": args.jobs, "Seconds": time.monotonic() - started, "Kills": len(killed)}
        print_table(["", "Count"], (facts | audit(scene, uploads, runs)).items())


if __name__ == "__main__":
    main()
