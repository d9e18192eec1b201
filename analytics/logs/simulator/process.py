"""The true state of the cutter, the pumps and the pipe at each tick, by role."""

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats
from analytics.logs.simulator.ground import Ground, survey_ground
from analytics.logs.simulator.operation import Activity, Operation, operate
from analytics.logs.simulator.signals import lagged, wander
from analytics.logs.simulator.vessel import Vessel
from analytics.physics import pumps, slurry, suction
from analytics.physics.cutter import cutter_capacity
from analytics.physics.pipeline import downstream, travelled

Quantities = dict[str, Floats]

# The concentration that the cut is planned for, and the most that the mouth can take in.
PLANNED_CONCENTRATION = 0.25
MOST_CONCENTRATION = 0.6
# A pump loses this share of its head on the volume that wears an impeller out.
WORN_OUT_LOSS = 0.08
IMPELLER_LIFE = 400_000  # m³
TIDE_PERIOD = 12.42 * 3600


def run_process(
    random: Generator, vessel: Vessel, time: Floats, tick: float
) -> tuple[Quantities, Operation]:
    ground = survey_ground(random, time, tick)
    # The operator swings as fast as the winches, the cutter and the suction allow, a little late.
    load = np.maximum(0.6 * ground.hardness * ground.face, 0.8 * ground.face)
    pace = vessel.max_swing_speed * lagged(np.minimum(1, 0.9 / load), tick, 12)
    operation = operate(random, vessel, pace, tick)
    true = _position(random, vessel, operation, time, tick)
    effort = np.abs(true["swing_speed"]) / vessel.max_swing_speed * ground.face
    true |= _cutter(vessel, operation, effort * ground.hardness, tick)
    planned = slurry.production(vessel.rated_velocity, PLANNED_CONCENTRATION, vessel.pipe_diameter)
    true["cut_thickness"] = (
        ground.face * planned / cutter_capacity(vessel.max_swing_speed, vessel.step, 1.0)
    )
    cut = cutter_capacity(np.abs(true["swing_speed"]), vessel.step, true["cut_thickness"], 1.0)
    feed = lagged(cut * ground.pick_up * (1 + ground.slumping), tick, 7)
    throttle = np.select(
        [operation.activity == Activity.STOPPED, operation.activity == Activity.PUMPING_WATER],
        [0.0, 0.85],
        1.0,
    )
    speeds = [
        lagged(throttle * (1 + 0.025 * wander(random, time, 1500)), tick, 12) for _ in vessel.pumps
    ]
    true |= _hydraulics(vessel, ground, feed, speeds, true["cutter_depth"], time, tick)
    return true, operation


def _position(
    random: Generator, vessel: Vessel, operation: Operation, time: Floats, tick: float
) -> Quantities:
    speed = lagged(operation.swing_speed, tick, 4)
    angle = np.degrees(np.cumsum(speed) * tick / 60 / vessel.swing_radius)
    tide = random.uniform(0.3, 1.5) * np.sin(2 * np.pi * (time / TIDE_PERIOD + random.random()))
    layer = 0.4 * lagged((operation.swings // 2 % 3).astype(float), tick, 6)
    depth = vessel.depth + tide + layer + 0.7 * wander(random, time, 4 * 3600)
    return {
        "swing_speed": speed,
        "swing_angle": angle,
        "heading": (random.uniform(0, 360) + angle) % 360,
        "carriage_travel": operation.carriage,
        "tide": tide,
        "cutter_depth": depth,
        "ladder_angle": np.degrees(np.arcsin(depth / vessel.ladder_length)),
    }


def _cutter(vessel: Vessel, operation: Operation, work: Floats, tick: float) -> Quantities:
    """Cutting takes a fixed energy for each cubic metre of a given soil."""
    turning = lagged((operation.activity < Activity.PUMPING_WATER).astype(float), tick, 3)
    load = turning * np.minimum(0.08 + 0.6 * work, 1.05)
    return {
        "cutter_speed": vessel.cutter_rpm * turning * (1 - 0.08 * load),
        "cutter_power": vessel.max_cutter_power * load,
        "cutter_pressure": 2000 + 17000 * load,
        "winch_pressure": 1500 + 9000 * work,
    }


def _hydraulics(
    vessel: Vessel,
    ground: Ground,
    feed: Floats,
    speeds: list[Floats],
    depth: Floats,
    time: Floats,
    tick: float,
) -> Quantities:
    """Flow sets the concentration and the delays, which set the flow: a few rounds settle both."""
    rated_flow = slurry.flow(vessel.rated_velocity, vessel.pipe_diameter)
    wear = WORN_OUT_LOSS * (np.cumsum(feed) * tick / 3600 / IMPELLER_LIFE % 1)
    clear_head = sum(pumps.head(1.0, 1.0, p.shut_off_head, p.droop) for p in vessel.pumps)
    flow = speeds[0]
    for _ in range(3):
        at_mouth = np.minimum(feed / (rated_flow * np.maximum(flow, 0.2)), MOST_CONCENTRATION)
        metres = travelled(time, flow * vessel.rated_velocity)
        shares = [downstream(at_mouth, metres, pump.distance) for pump in vessel.pumps]
        densities = [_density(vessel, share) for share in shares]
        deratings = [(1 - wear) * (1 - 0.25 * ground.drag * share) for share in shares]
        carried = np.cumsum(at_mouth * np.diff(metres, prepend=0))
        in_line = (carried - downstream(carried, metres, vessel.line_length)) / vessel.line_length
        # The line's loss and the pumps' droop both go as q², so the working point is explicit.
        push, resistance = np.zeros(len(time)), clear_head * (0.8 + 1.7 * ground.drag * in_line)
        for pump, speed, density, derating in zip(
            vessel.pumps, speeds, densities, deratings, strict=True
        ):
            push = push + density * derating * pump.shut_off_head * speed**2
            resistance = resistance + density * derating * pump.shut_off_head * pump.droop
        flow = lagged(np.sqrt(push / resistance), tick, 20)

    velocity = flow * vessel.rated_velocity
    pump_depth = 0.55 * depth
    in_suction = _density(vessel, downstream(at_mouth, metres, vessel.pumps[0].distance / 2))
    vacuum = suction.vacuum(
        in_suction, velocity, depth, pump_depth, vessel.water_density, vessel.suction_loss
    )
    true = {
        "flow_velocity": velocity,
        "vacuum": vacuum,
        "mixture_density": _density(vessel, downstream(at_mouth, metres, vessel.gauge_distance)),
    }
    pressure = -vacuum
    for pump, speed, density, derating in zip(
        vessel.pumps, speeds, densities, deratings, strict=True
    ):
        head = pumps.head(speed, flow, pump.shut_off_head, pump.droop)
        pressure = pressure + pumps.pressure_rise(density, derating * head)
        rated_power = pumps.pressure_rise(1.0, pump.shut_off_head) * rated_flow / 3600
        # Worn pumps and coarse soil waste power as well as head.
        power = pumps.shaft_power(density, speed, flow, rated_power) / derating**0.2
        true[f"{pump.role}_speed"] = speed * pump.rated_rpm
        true[f"{pump.role}_power"] = power
        true[f"{pump.role}_pressure"] = pressure
        if pump is vessel.pumps[0]:
            pressure = pressure - pumps.pressure_rise(density, pump_depth)
    return true


def _density(vessel: Vessel, concentration: Floats) -> Floats:
    return slurry.mixture_density(concentration, vessel.water_density, vessel.soil_density)
