"""A simulated dredger's days and small sensors of it, each made once for all tests."""

import io
from dataclasses import replace
from functools import cache

from django.test import Client

from analytics.logs.simulator import GaugeFault, simulate, write_csv
from analytics.sensor.quick import quick_sensor
from portal.api.tokens import issue
from portal.datasets.building import build_version
from portal.datasets.logs import create_log, refresh
from portal.datasets.uploads import add_file
from portal.files import scratch_folder
from portal.sensors.versions import activate, add_version

OUTAGE = GaugeFault("dead", 2, 3)


@cache
def day(number, *faults, hours=5):
    start = f"2026-06-{number:02}"
    return simulate(hours, seed=number, vessel=3, gaps=False, start=start, faults=faults)


@cache
def _sensor():
    return quick_sensor(day(1, hours=8).log, day(1).facts, [])


def model(**changes):
    """The file of the sensor of day 1, with changes to what it says of itself."""
    return replace(_sensor(), about=_sensor().about.model_copy(update=changes)).to_bytes()


def csv_of(simulation):
    with scratch_folder() as folder:
        write_csv(simulation, folder / "day.csv")
        return (folder / "day.csv").read_bytes()


def with_true_facts(assignment, facts=None):
    facts, project = facts or day(1).facts, assignment.project
    assignment.vessel.pipe_diameter = facts.pipe_diameter
    assignment.vessel.save()
    project.water_density, project.soil_density = facts.water_density, facts.soil_density
    project.save()


def activated(assignment, **changes):
    with_true_facts(assignment)
    version = add_version(assignment, model(**changes), None, origin="A test")
    activate(version, None)
    return version


def upload(assignment, simulation, dataset=None):
    dataset = dataset or create_log(assignment, "Log", None, simulated=True)
    add_file(dataset, "day.csv", io.BytesIO(csv_of(simulation)), None)
    refresh(dataset, None)
    return dataset


def add_simulated_log(assignment):
    """Two hours, read at once and with no job."""
    dataset = create_log(assignment, "Day 1", None, simulated=True)
    add_file(dataset, "day.csv", io.BytesIO(csv_of(simulate(2))), None)
    build_version(dataset)
    dataset.refresh_from_db()
    return dataset


def rows_of(simulation, rows=slice(None)):
    """As a vessel would post them."""
    log = simulation.log.rows(rows)
    columns = {name: log.columns[name].tolist() for name in log.names}
    return [
        {"time": time} | {name: c[row] if c[row] == c[row] else None for name, c in columns.items()}
        for row, time in enumerate(log.clock.labels(log.time).tolist())
    ]


class Api(Client):
    """Calls the API with a new token of this user."""

    def __init__(self, project, user, read_only=False):
        self.secret = issue(project, user, "A test", read_only)
        super().__init__(headers={"Authorization": f"Bearer {self.secret}"})

    def send(self, method, path, body=None):
        return getattr(self, method)(f"/api{path}", body, content_type="application/json")

    def ok(self, method, path, body=None):
        response = self.send(method, path, body)
        assert response.status_code < 300, response.text
        return response.getvalue() if response.streaming else response.content and response.json()

    def file(self, path, name, content, **fields):
        stream = io.BytesIO(content)
        stream.name = name
        return self.post(f"/api{path}", {"file": stream, **fields})
