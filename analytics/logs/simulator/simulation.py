"""One simulated log, with the truth that a real one never comes with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from numpy.random import Generator

from analytics.arrays import Array, Floats, Mask
from analytics.logs.clock import Clock
from analytics.logs.facts import Facts
from analytics.logs.log import Log, log_of
from analytics.logs.simulator.instruments import GaugeFault, fillers, read_instruments
from analytics.logs.simulator.operation import Activity
from analytics.logs.simulator.process import run_process
from analytics.logs.simulator.vessel import Vessel, build_vessel
from analytics.physics import slurry

# The physics is worked out at least this often, however seldom it is logged.
LONGEST_TICK = 2.0
MEAN_HOURS_BETWEEN_GAPS = 30
DQM_ROLES = {
    "cutter_depth",
    "heading",
    "tide",
    "flow_velocity",
    "mixture_density",
    "pump1_speed",
    "pump1_pressure",
    "vacuum",
}


@dataclass(frozen=True)
class Simulation:
    log: Log
    # For each row of the log: concentration (%), production (m³/h), state, and the volume (m³)
    # and swings so far, which go on counting while the logger is down.
    truth: pd.DataFrame
    vessel: Vessel

    @property
    def facts(self) -> Facts:
        return Facts(**{name: getattr(self.vessel, name) for name in Facts.model_fields})

    @property
    def dqm_log(self) -> Log:
        """Only the few channels that USACE's DQM asks for."""
        return self.log.without(c.name for c in self.log.channels if c.role not in DQM_ROLES)


def simulate(
    hours: float = 24,
    seed: int = 0,
    *,
    vessel: int | None = None,
    step: float = 8.0,
    channels: int = 40,
    faults: Sequence[GaugeFault] = (),
    gaps: bool = True,
    start: str = "2026-06-01",
) -> Simulation:
    """`vessel` seeds the dredger's build, and `seed` its work (and its build, by default).

    Fillers make the 27 or 30 real channels up to `channels`. Faults change only the gauge.
    """
    built = build_vessel(seed if vessel is None else vessel)
    random = np.random.default_rng([seed, 1])
    ticks_per_row = math.ceil(step / LONGEST_TICK)
    tick = step / ticks_per_row
    ticks = np.arange(round(hours * 3600 / step) * ticks_per_row) * tick
    true, operation = run_process(random, built, ticks, tick)
    share = slurry.concentration(true["mixture_density"], built.water_density, built.soil_density)
    production = slurry.production(true["flow_velocity"], share, built.pipe_diameter)
    states = [activity.name.lower().replace("_", " ") for activity in Activity]
    truth = pd.DataFrame(
        {
            "concentration": 100 * share,
            "production": production,
            "volume": np.cumsum(production) * tick / 3600,
            "swings": operation.swings,
            "state": pd.Categorical.from_codes(operation.activity, pd.Index(states)),
        }
    )[::ticks_per_row]

    time = ticks[::ticks_per_row].round(3)
    sampled = {role: values[::ticks_per_row] for role, values in true.items()}
    columns = read_instruments(random, built, sampled, time, faults)
    logged = _logged(random, time) if gaps else np.ones(len(time), dtype=bool)
    columns += fillers(random, sampled, time, channels - len(columns))
    log = log_of(
        {channel.name: values[logged] for channel, values in columns},
        pd.Timestamp(start).timestamp() + time[logged],
        Clock(kind="dates"),
    )
    log = replace(log, channels=tuple(channel for channel, _ in columns))
    return Simulation(log, truth[logged].reset_index(drop=True), built)


def write_csv(simulation: Simulation, path: Path) -> None:
    """As a vessel would: some instruments leave a cell empty, and others write -9999."""
    log = simulation.log
    columns: dict[str, Array] = {"Time": np.strings.replace(log.clock.labels(log.time), "T", " ")}
    for number, name in enumerate(log.names):
        columns[name] = np.nan_to_num(log.values(name), nan=-9999 if number % 2 else np.nan)
    table = pa.table({name: pa.array(cells, from_pandas=True) for name, cells in columns.items()})
    plain = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    with pa.output_stream(path) as stream:
        pyarrow.csv.write_csv(table, stream, plain)


def _logged(random: Generator, time: Floats) -> Mask:
    """The logger is down now and then, for a few minutes, but never for much of a short log."""
    logged = np.ones(len(time), dtype=bool)
    for _ in range(random.poisson(time[-1] / 3600 / MEAN_HOURS_BETWEEN_GAPS)):
        down = random.uniform(0.05, 0.9) * time[-1]
        logged &= (time < down) | (time > down + min(random.uniform(180, 1500), time[-1] / 20))
    return logged
