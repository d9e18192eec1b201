"""A study whose fits sign a ledger and wait to be let go, so that no test depends on timing."""

import os
import signal
import time
from pathlib import Path
from typing import Literal

from analytics.results.result import Result
from analytics.studies.fit import Fit, Outcome
from analytics.studies.options import StudyOptions
from analytics.studies.study import Study, StudyOutput

Manner = Literal["patient", "deaf", "crashing", "greedy"]
GREED_MB = 1000


class DrillOptions(StudyOptions):
    name: str = ""
    fits: int = 1
    # How many of the fits do not wait.
    free: int = 0
    manner: Manner = "patient"
    seconds: float = 0


class DrillFit(Fit):
    name: str
    number: int
    waits: bool
    manner: Manner
    seconds: float

    def run(self, data, progress):
        folder = Path(os.environ["DRILL_FOLDER"])
        self._sign(folder, "started")
        if self.manner == "crashing":
            os.kill(os.getpid(), signal.SIGKILL)
        ballast = b"x" * (GREED_MB * 2**20 * (self.manner == "greedy"))
        time.sleep(self.seconds)
        while self.waits and not (folder / f"{self.name}.go").exists():
            if self.manner != "deaf":
                progress(0.5, "Waiting")
            time.sleep(0.05)
        self._sign(folder, "ended")
        # The padding makes the outcome more than a full disk has left over.
        return Outcome({"rows": len(data.log) + len(ballast), "padding": "." * 100_000})

    def _sign(self, folder, event):
        with (folder / f"{self.name}.{event}").open("a") as ledger:
            ledger.write(f"{self.number} {os.getpid()}\n")


class Drill(Study[DrillOptions]):
    kind = "drill"
    title = "Drill"
    question = "Does the work survive?"
    options = DrillOptions

    def plan(self, data, options, done):
        shared = options.model_dump(include={"name", "manner", "seconds"})
        return {
            f"Fit {number}": DrillFit(number=number, waits=number >= options.free, **shared)
            for number in range(options.fits)
        }

    def summarise(self, data, options, done):
        result = Result(title="Drill")
        result.add_headline("rows", sum(fit.values["rows"] for fit in done.values()), "Rows")
        return StudyOutput(result)


STUDY = Drill()
