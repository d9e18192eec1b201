"""Makes the sample project, and the job that fills its logs."""

from dataclasses import dataclass

from django.db import transaction

from analytics.logs.simulator import GaugeFault, Simulation, simulate, write_csv
from portal.accounts.models import User
from portal.datasets.building import build_version
from portal.datasets.logs import create_log, refresh
from portal.datasets.models import Dataset
from portal.datasets.uploads import add_file
from portal.files import scratch_folder
from portal.jobs.kinds import job_kind
from portal.jobs.work import Work
from portal.projects.activity import record
from portal.projects.models import Project, Role, Vessel
from portal.studies.runs import start_run

FIRST_STUDY = "pca-lstm"


@dataclass(frozen=True)
class SampleLog:
    vessel: str
    name: str
    seed: int
    faults: tuple[GaugeFault, ...] = ()

    def simulate(self, hours: float = 24) -> Simulation:
        return simulate(hours, self.seed, faults=self.faults)


LOGS = (
    SampleLog("Heron (simulated)", "1 June", seed=0),
    SampleLog(
        "Cormorant (simulated)",
        "1 June, failing gauge",
        seed=1,
        faults=(GaugeFault("drift", 10, 17, size=0.03), GaugeFault("dead", 20, 22)),
    ),
)


@transaction.atomic
def create_sample(user: User) -> Project:
    """The rows are made at once, and a worker fills the logs."""
    project = Project.objects.create(
        name="Sample project",
        description="Two simulated dredgers. Nothing here was measured on a real vessel.",
        simulated=True,
        shift_starts="06:00,18:00",
        contract_volume=2_000_000,
    )
    project.memberships.create(user=user, role=Role.OWNER)
    record(project, user, "started the project", project)
    datasets = []
    for log in LOGS:
        built = log.simulate(hours=1).vessel
        vessel = Vessel.objects.create(
            name=log.vessel,
            pipe_diameter=built.pipe_diameter,
            max_cutter_power=built.max_cutter_power,
            max_swing_speed=built.max_swing_speed,
        )
        assignment = project.assignments.create(vessel=vessel)
        datasets.append(create_log(assignment, log.name, user, simulated=True).pk)
    fill_sample.enqueue(project, user, "Simulate the sample's logs", datasets=datasets)
    return project


@job_kind("sample", quick=True)
def fill_sample(work: Work, datasets: list[int]) -> None:
    user = work.job.user
    first, *others = filled = [Dataset.objects.get(pk=pk) for pk in datasets]
    for dataset, log in zip(filled, LOGS, strict=True):
        work.progress(0, f"Simulating a day of {log.vessel}")
        if not dataset.files.exists():
            with scratch_folder() as folder:
                write_csv(log.simulate(), folder / "simulated.csv")
                with (folder / "simulated.csv").open("rb") as stream:
                    add_file(dataset, "simulated.csv", stream, user)
    version = build_version(first, work.progress)
    with work.finishing():
        if version:
            start_run(version, FIRST_STUDY, {}, user)
        for dataset in others:
            refresh(dataset, user)
