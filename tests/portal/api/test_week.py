"""An engineer's week, from an empty project to the client's link, by the API alone."""

import gzip
from functools import reduce
from operator import xor

import pandas as pd
import pytest
from django.test import Client

from analytics.heave.simulator import simulated_heave
from analytics.logs.simulator import simulate
from tests.portal.gauged import OUTAGE, Api, csv_of, day

QUICK = {"seeds": 1, "epochs": 1, "width": 8, "window": 6}
CHINESE = {"Time": "时间", "Concentration (%)": "浓度(%)", "Flow velocity (m/s)": "流速(m/s)"}


def in_chinese(simulation):
    text = csv_of(simulation).decode()
    for english, chinese in CHINESE.items():
        text = text.replace(english, chinese, 1)
    return gzip.compress(text.encode("gb18030"))


def nmea_of(heave):
    stamps, sentences = pd.date_range("2026-06-01", periods=len(heave), freq="s"), []
    for stamp, metres in zip(stamps, heave, strict=True):
        sentences += [f"GPZDA,{stamp:%H%M%S.00,%d,%m,%Y},,", f"PSXN,23,0.1,0.2,90.0,{metres:.2f}"]
    return "".join(f"${each}*{reduce(xor, each.encode()):02X}\n" for each in sentences).encode()


@pytest.mark.slow
def test_a_weeks_work_needs_no_page(project, editor, work_off):
    api, last = Api(project, editor.user), day(3, OUTAGE)

    def after_work(path):
        work_off()
        return api.ok("get", path)

    def new_log(vessel, name, content):
        log = api.file(f"/vessels/{vessel}/logs", name, content).json()["id"]
        assert after_work(f"/logs/{log}")["current"]["rows"]
        return log

    def study(log, kind, options):
        run = api.ok("post", f"/logs/{log}/runs", {"kind": kind, "options": options})["id"]
        done = after_work(f"/runs/{run}")
        assert (done["job"]["state"], done["job"]["error"]) == ("done", "")
        assert b"<html" in api.ok("get", f"/runs/{run}/files/report.html")
        return done

    api.ok("patch", "/project", last.facts.model_dump(exclude={"pipe_diameter"}))
    pipe = {"pipe_diameter": last.facts.pipe_diameter}
    heron, tianjing = (api.ok("post", "/vessels", pipe | {"name": n})["id"] for n in ("A", "天鲸"))
    other = new_log(tianjing, "b.csv.gz", in_chinese(simulate(2, 7, vessel=3, start="2026-06-03")))
    roles = {each["name"]: each["role"] for each in api.ok("get", f"/logs/{other}/channels")}
    assert (roles["浓度(%)"], roles["流速(m/s)"]) == ("concentration", "flow_velocity")

    log = new_log(heron, "day1.csv", csv_of(day(1, hours=8)))
    for number, simulation in ((2, day(2)), (3, last)):
        api.file(f"/logs/{log}/files", f"day{number}.csv", csv_of(simulation))
        production = after_work(f"/vessels/{heron}/production")
        assert len(production["periods"]) == number
    assert [fault["kind"] for fault in production["gauge_faults"]] == ["dead"]
    assert "1 fault" in api.ok("get", f"/runs/{production['gauge_run']}")["verdict"]

    training = api.ok("post", f"/vessels/{heron}/trainings?budget=5")["id"]
    assert after_work(f"/trainings/{training}")["activated"]
    (billed,) = api.ok("get", f"/vessels/{heron}/production?first=2026-06-03")["periods"]
    assert billed["volume_m3"] == pytest.approx(last.truth["volume"].iloc[-1], rel=0.03)

    for each in api.ok("get", "/studies"):
        if each["kind"] not in ("sensor", "gauge-check", "production", "heave"):
            takes = each["options"]["properties"]
            study(other, each["kind"], {name: QUICK[name] for name in QUICK if name in takes})
    motion = new_log(tianjing, "motion.nmea", nmea_of(simulated_heave(1500, 1)))
    forecast = study(motion, "heave", {"horizons": [1], "seeds": 1})
    assert forecast["metrics"][0]["r2"] > 0.9

    contents = {"title": "Day 3", "day": "2026-06-03", "runs": [production["gauge_run"]]}
    report = api.ok("post", "/reports", contents)["id"]
    version = api.ok("post", f"/reports/{report}/publish")["id"]
    link = api.ok("post", f"/published/{version}/links", {"recipient": "The client"})
    shown = Client().get(link["url"]).text
    assert f"{billed['volume_m3']:,.0f} m³ were metered" in shown
    assert "天鲸" in shown
