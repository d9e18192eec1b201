"""What held production back, and what the cutter could have loosened."""

import math

import numpy as np

from analytics.arrays import Floats
from analytics.gauge.reading import field_sources
from analytics.logs.channels.roles import ROLES
from analytics.physics.cutter import USUAL_PICK_UP, cutter_capacity
from analytics.physics.pipeline import deposit_velocity
from analytics.production.limits import DEPOSIT_MARGIN, NEAR, Limit, binding_hours
from analytics.production.signals import despiked
from analytics.production.states import readings
from analytics.production.swings import carriage_step
from analytics.results import charts
from analytics.results.words import listed, number
from analytics.studies.production_report.page import Page

PUMP_POWERS = ("pump1_power", "pump2_power", "ladder_pump_power")


def add_limits(page: Page) -> None:
    hours = page.dredging_hours
    if not hours.any():
        return
    limits = _limits(page)
    values = [limit.values(page.log) for limit in limits]
    bound = binding_hours([m.nearness(v) for m, v in zip(limits, values, strict=True)], hours)
    rows, shares = [], {}
    for limit, reached, spent in zip(limits, values, bound, strict=False):
        seen = reached[(hours > 0) & np.isfinite(reached)]
        needs = [] if len(seen) else [f"a channel of {ROLES[limit.roles[0]].label.lower()}"]
        needs += [limit.needs] if limit.setting is None else []
        if needs:
            page.wants[f"Time limited by {limit.name.lower()}"] = f"{listed(needs).capitalize()}."
        else:
            shares[limit.name] = 100 * spent / hours.sum()
        if len(seen):
            page.result.inputs += field_sources(page.log, limit.roles)
            rows.append(
                {
                    "limit": limit.name,
                    "unit": limit.unit,
                    "setting": limit.setting,
                    "reached": np.quantile(seen, 0.05 if limit.is_floor else 0.95),
                    "hours": None if needs else spent,
                    "share": shares.get(limit.name),
                }
            )
    if shares:
        _tell_limits(page, shares)
    page.result.add_table(
        "limits",
        "Limits while dredging",
        {
            "limit": "Limit",
            "unit": "Unit",
            "setting": "Set at",
            "reached": "Reached 5% of the time",
            "hours": ("Binding", "h"),
            "share": ("Share", "%"),
        },
        rows,
        f"A limit binds from {NEAR:.0%} of its setting, and the flow below {DEPOSIT_MARGIN:g} "
        "times Wilson's deposit velocity. Where several do, the time goes to the most exceeded.",
    )


def add_cutter_capacity(page: Page) -> None:
    log, options, rate = page.log, page.options, page.total["rate"]
    step = options.step_length or carriage_step(log)
    speed = np.abs(despiked(readings(log, "swing_speed")))
    if not step or math.isnan(mean_speed := _while_dredging(page, speed)):
        needs = "Channels of swing speed and carriage travel (or the option step_length)."
        page.wants["Cutter capacity"] = needs
        return
    thickness = options.cut_thickness or despiked(readings(log, "cut_thickness"))
    capacity = _while_dredging(page, cutter_capacity(speed, step, thickness * np.ones(len(log))))
    per_metre = cutter_capacity(mean_speed, step, 1.0)
    working = f"At {mean_speed:.1f} m/min and a step of {step:.2f} m the cutter can loosen"
    if math.isfinite(capacity):
        page.result.inputs += field_sources(log, ["cut_thickness"])
        can, beside = f"{number(capacity, 0)} m³/h", "."
    else:
        page.wants["Cutter capacity in m³/h"] = "The cut thickness, as a channel or an option."
        can = f"{number(per_metre, 0)} m³/h for each metre of cut"
        beside = f", as from a cut {rate / max(per_metre, 1):.1f} m thick."
    carried = f"; the pipeline carried {number(rate, 0)} m³/h{beside}"
    page.say(f"{working} {can}{carried if math.isfinite(rate) else '.'}")
    page.result.add_table(
        "cutter",
        "Cutter capacity beside pipeline output",
        {
            "swing_speed": ("Swing speed", "m/min"),
            "step": ("Step", "m"),
            "per_metre": ("Capacity per metre of cut", "m³/h"),
            "capacity": ("Capacity", "m³/h"),
            "output": ("Pipeline output", "m³/h"),
        },
        [
            {
                "swing_speed": mean_speed,
                "step": step,
                "per_metre": per_metre,
                "capacity": capacity,
                "output": rate,
            }
        ],
        f"Means while dredging, with {USUAL_PICK_UP:.0%} of the swept soil picked up.",
    )


def _limits(page: Page) -> list[Limit]:
    given, facts = page.options, page.facts
    deposit = None
    if given.grain_size and facts.pipe_diameter:
        deposit = deposit_velocity(facts.pipe_diameter, given.grain_size, facts.water_density)
    own = "its limit, among the vessel's facts or as an option"
    soil = "the grain size and the pipe diameter"
    return [
        Limit("Cutter power", "kW", ("cutter_power",), given.max_cutter_power, own),
        Limit("Swing speed", "m/min", ("swing_speed",), given.max_swing_speed, own),
        Limit("Vacuum", "kPa", ("vacuum",), given.max_vacuum, own),
        Limit("Pump power", "kW", PUMP_POWERS, given.max_pump_power, own),
        Limit("Deposit velocity", "m/s", ("flow_velocity",), deposit, soil, is_floor=True),
    ]


def _tell_limits(page: Page, shares: dict[str, float]) -> None:
    ranked = dict(sorted(shares.items(), key=lambda each: -each[1]))
    told = [f"{name.lower()} for {share:.0f}%" for name, share in ranked.items() if share >= 0.5]
    page.say(
        f"Production was held back by {listed(told)} of the dredging time."
        if told
        else "None of the limits that are set held production back."
    )
    ranked["None of these"] = max(0, 100 - sum(shares.values()))
    series = {"Share": list(ranked.values())}
    chart = charts.bars(list(ranked), series, "Limit", "Dredging time (%)", horizontal=True)
    page.result.add_figure("limits", "What limited production", chart)


def _while_dredging(page: Page, values: Floats) -> float:
    hours = page.dredging_hours * np.isfinite(values)
    return float(np.nansum(values * hours) / hours.sum()) if hours.any() else math.nan
