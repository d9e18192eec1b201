"""A short simulated log, taken in as an upload would be."""

from analytics.logs.simulator import simulate, write_csv
from portal.datasets.building import build_version
from portal.datasets.logs import create_log
from portal.datasets.uploads import add_file
from portal.files import scratch_folder


def add_simulated_log(assignment, hours=2, seed=0):
    dataset = create_log(assignment, "Day 1", None, simulated=True)
    with scratch_folder() as folder:
        write_csv(simulate(hours, seed), folder / "day.csv")
        with (folder / "day.csv").open("rb") as stream:
            add_file(dataset, "day.csv", stream, None)
    build_version(dataset)
    dataset.refresh_from_db()
    return dataset
