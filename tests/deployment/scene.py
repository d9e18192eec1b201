"""A running portal with an engineer, a colleague and a log, on which drills are run."""

import json
import secrets
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from analytics.logs.simulator import simulate, write_csv
from tests.deployment.visitor import Visitor
from tests.portal.live import wait_until

ROWS = 3000
CHUNK_BYTES = 8000
MEMORY_MB = 700


def small_log(seed=0):
    """Of a few chunks, and with no channel that would start an automatic study."""
    rows = (f"{row},{row * 7 % 101},{(row + seed) % 89}\n" for row in range(ROWS))
    return f"time,first,second\n{''.join(rows)}".encode()


def simulated_log(hours, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        write_csv(simulate(hours, seed, channels=30), Path(folder, "day.csv"))
        return Path(folder, "day.csv").read_bytes()


def drill_settings(ledgers):
    return {
        "PYTHONPATH": Path(__file__).parent / "drill",
        "DRILL_FOLDER": ledgers,
        "CUTTERHEAD_UPLOAD_CHUNK_BYTES": CHUNK_BYTES,
        "CUTTERHEAD_WORKER_MEMORY_MB": MEMORY_MB,
    }


class Scene:
    def __init__(self, portal, ledgers):
        self.portal, self.ledgers = portal, ledgers
        self.engineer = Visitor(portal.url).sign_up(portal.setup_link, "engineer").start_project()
        self.colleague = self.engineer.colleague("colleague")
        self.log = self.whole(self.engineer.upload(small_log())).log

    def whole(self, upload):
        """Waits until it is read, and checks that it was read once and kept byte for byte."""
        state = f"SELECT state FROM datasets_sourcefile WHERE id = {upload.file}"
        wait_until(lambda: self.portal.one(state) == "read", "the upload to be read")
        assert self.engineer.get(f"/files/{upload.file}/original/") == upload.content
        versions = f"SELECT rows FROM datasets_logversion WHERE dataset_id = {upload.log}"
        assert self.portal.sql(versions) == [(ROWS,)]
        return upload

    def drill(self, by=None, **options):
        return DrillRun(self, by or self.engineer, **options)

    def halfway(self):
        """A run with one fit done, two under way and one queued."""
        run = self.drill(fits=4, free=1)
        wait_until(lambda: len(run.ledger("started")) == 3 and run.fits_done() == 1, "three fits")
        return run

    @contextmanager
    def disk_full(self):
        """Only for a data folder on a small file system of its own."""
        assert self.portal.data_dir.is_mount()
        filler = self.portal.data_dir / "filler"
        try:
            with suppress(OSError), filler.open("wb", buffering=0) as stream:
                while True:
                    stream.write(bytes(2**16))
            yield
        finally:
            filler.unlink()


class DrillRun:
    def __init__(self, scene, visitor, fits=1, **options):
        self.scene, self.fits, self.name = scene, fits, secrets.token_hex(4)
        self.pk = visitor.run(scene.log, "drill", name=self.name, fits=fits, **options)
        self.job = scene.portal.one(f"SELECT job_id FROM studies_run WHERE id = {self.pk}")

    def ledger(self, event):
        """The number and the process id of each fit that has "started", or has "ended"."""
        path = self.scene.ledgers / f"{self.name}.{event}"
        lines = path.read_text().splitlines() if path.exists() else []
        return [tuple(map(int, line.split())) for line in lines]

    def starts(self):
        """How often each fit was begun."""
        begun = [number for number, _ in self.ledger("started")]
        return [begun.count(number) for number in range(self.fits)]

    def fits_done(self):
        return self.scene.portal.one(
            "SELECT count(*) FROM jobs_job_needs JOIN jobs_job ON jobs_job.id = to_job_id "
            f"WHERE from_job_id = {self.job} AND state = 'done'"
        )

    def let_go(self):
        (self.scene.ledgers / f"{self.name}.go").touch()

    def end(self):
        """Its final state, and the reason."""
        query = f"SELECT state, error FROM jobs_job WHERE id = {self.job} AND finished_at NOTNULL"
        return wait_until(lambda: self.scene.portal.sql(query), "the run to end")[0]

    def finish(self):
        """Lets it go, and checks that the result holds every fit once."""
        self.let_go()
        assert self.end() == ("done", "")
        result = json.loads(self.scene.engineer.get(f"/runs/{self.pk}/files/result.json"))
        assert result["headline"] == {"rows": ROWS * self.fits}
        return self
