"""The production study: how much was dredged, where the other hours went, and what is left."""

from dataclasses import fields

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.gauge.faults import check_gauge, without_presumptions
from analytics.gauge.metering import meter, meter_without_gauge
from analytics.gauge.reading import (
    VOLUME_ROLES,
    field_log,
    field_sources,
    gauge_channel,
    require_clock,
)
from analytics.gauge.span import span_caveats
from analytics.gauge.witness import witness_sources
from analytics.logs.channels.facts import resolve_facts
from analytics.logs.channels.roles import GAUGE_ROLES
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.production.calendar import calendar_of
from analytics.production.ledger import Ledger, Source
from analytics.production.states import STATE_ROLES, State, anything_logged
from analytics.production.swings import SWING_SOURCES
from analytics.progress import Progress
from analytics.results.result import Result
from analytics.studies.fit import Fit, Outcome, StudyData
from analytics.studies.production_report import contract, hours, limits, volumes
from analytics.studies.production_report.filling import fill_outages, with_gauge_to_fill
from analytics.studies.production_report.options import ProductionOptions
from analytics.studies.production_report.page import Page
from analytics.studies.study import Outcomes, Study, StudyOutput

METER = "Metering production"
# Without one of these nothing can be said of a dredger's work.
TELLING_ROLES = (*GAUGE_ROLES, "flow", "flow_velocity", "swing_speed", "swing_angle")


class Meter(Fit):
    """Each row's production and state. Shifts, limits and surveys do not change them."""

    facts: Facts
    ignore: list[str]

    def run(self, data: StudyData, progress: Progress) -> Outcome:
        log = field_log(data.log, self.facts, self.ignore)
        require_clock(log)
        if not any(map(log.with_role, TELLING_ROLES)):
            raise InputError(
                "No channel of this log is known to be a density, a flow or a swing, so there is "
                "no production to work out. Give the channels their roles."
            )
        if not anything_logged(log).any():
            raise InputError(
                "The density, flow, pump, cutter and swing channels of this log hold no usable "
                "reading, so it shows neither hours nor cubic metres."
            )
        has_gauge = gauge_channel(log) is not None
        log = with_gauge_to_fill(log, self.facts, data.model)
        if gauge_channel(log) is None:
            values = {"notes": [], "inputs": [], "faults": 0, "doubt": None}
            return _outcome(meter_without_gauge(log), values)
        found = check_gauge(log, self.facts)
        check = without_presumptions(log, found)
        progress(0.4, METER)
        filling = fill_outages(log, self.facts, check, data.model)
        progress(0.8, METER)
        values = {
            "notes": [*span_caveats(found.faults), *filling.notes, check.gauge.facts.sentence()],
            "inputs": [*witness_sources(log, check.witnesses), *filling.inputs],
            "faults": len(check.faults) if has_gauge else 0,
            "doubt": filling.doubt,
        }
        return _outcome(meter(log, check, filling.density), values)


class ProductionStudy(Study[ProductionOptions]):
    kind = "production"
    title = "Production"
    question = "How much did we dredge, where did the other hours go, and when do we finish?"
    options = ProductionOptions
    default_target = "production"
    featured = ("shift_starts", "contract_volume", "surveys", "delay_notes")
    unused = ("target", "inputs", "protocol", "train_fraction", "seed", "seeds")
    attachments = ("model",)

    def plan(self, data: StudyData, options: ProductionOptions, done: Outcomes) -> dict[str, Fit]:
        return {METER: Meter(facts=options.facts, ignore=options.ignore)}

    def summarise(self, data: StudyData, options: ProductionOptions, done: Outcomes) -> StudyOutput:
        log, metered = field_log(data.log, options.facts, options.ignore), done[METER]
        ledger = Ledger(time=log.time, **metered.arrays)
        result = Result(title="Production", target="Production", unit="m³")
        calendar = calendar_of(log, options.time_zone)
        page = Page(result, log, options, resolve_facts(log, options), ledger, calendar)
        volumes.add_volumes(page, metered.values["faults"])
        if (doubt := metered.values["doubt"]) is not None:
            result.add_headline("filled_margin_m3", doubt * page.total["filled_m3"])
        hours.add_hours(page)
        volumes.add_swings(page)
        volumes.add_shift_comparison(page)
        limits.add_limits(page)
        limits.add_cutter_capacity(page)
        contract.add_surveys(page)
        contract.add_progress(page)
        volumes.add_hourly_table(page)
        page.add_wants()
        result.findings += metered.values["notes"]

        gauge = gauge_channel(log)
        roles = (gauge.role if gauge and gauge.role else "production", *VOLUME_ROLES, *STATE_ROLES)
        used = [*field_sources(log, (*roles, *SWING_SOURCES)), *metered.values["inputs"]]
        result.inputs = list(dict.fromkeys(used + result.inputs))
        result.excluded = options.ignored(data.log)
        return StudyOutput(result, exports={"production_rows": _rows(log, ledger)})


def _outcome(ledger: Ledger, values: dict[str, object]) -> Outcome:
    names = [field.name for field in fields(Ledger) if field.name != "time"]
    return Outcome(values, {name: getattr(ledger, name) for name in names})


def _rows(log: Log, ledger: Ledger) -> pd.DataFrame:
    states = pd.Index([state.label.lower() for state in State])
    sources = pd.Index([source.name.lower() for source in Source])
    flow = np.where(ledger.flow > 0, ledger.flow, np.nan)
    return pd.DataFrame(
        {
            "time": log.clock.labels(log.time),
            "state": pd.Categorical.from_codes(ledger.state, states),
            "concentration_percent": (100 * ledger.production / flow).round(2),
            "production_m3_per_h": ledger.production.round(1),
            "volume_m3": (ledger.production * ledger.seconds / 3600).round(4),
            "source": pd.Categorical.from_codes(ledger.source, sources),
            "estimate": ledger.source == Source.FILLED,
        }
    )


STUDY = ProductionStudy()
