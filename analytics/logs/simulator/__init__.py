"""A simulated cutter suction dredger, for samples, tests and benchmarks."""

from analytics.logs.simulator.instruments import GaugeFault
from analytics.logs.simulator.simulation import Simulation, simulate, write_csv

__all__ = ["GaugeFault", "Simulation", "simulate", "write_csv"]
