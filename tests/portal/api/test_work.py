import json
import os
import subprocess
import sys

import pytest
from django.test import Client

from tests.portal.gauged import OUTAGE, Api, csv_of, day, model, rows_of, upload, with_true_facts

AMBIGUOUS = b"Time,Level\n03/04/2026 10:00,1.5\n03/04/2026 10:01,2.5\n03/04/2026 10:02,2\n"


@pytest.fixture
def api(project, editor):
    return Api(project, editor.user)


def test_a_day_goes_from_upload_to_a_shared_report(api, work_off):
    failing, facts = day(2, OUTAGE), day(2).facts
    api.ok("patch", "/project", facts.model_dump(exclude={"pipe_diameter"}))
    tern = {"name": "Tern", "pipe_diameter": facts.pipe_diameter}
    vessel = api.ok("post", "/vessels", tern)["id"]
    sensor = api.file(f"/vessels/{vessel}/sensors", "model.zip", model()).json()["id"]
    assert api.ok("post", f"/sensors/{sensor}/activate")["active"]
    log = api.file(f"/vessels/{vessel}/logs", "day.csv", csv_of(failing)).json()["id"]
    assert api.ok("get", f"/vessels/{vessel}/production")["pending"]
    work_off()

    assert api.ok("get", f"/logs/{log}")["current"]["rows"] == len(failing.log)
    roles = {each["role"]: each["name"] for each in api.ok("get", f"/logs/{log}/channels")}
    assert roles["concentration"] == "Concentration (%)"
    production = api.ok("get", f"/vessels/{vessel}/production?first=2026-06-02")
    (total,) = production["periods"]
    assert total["volume_m3"] == pytest.approx(failing.truth["volume"].iloc[-1], rel=0.03)
    assert (total["filled_m3"] > 0, production["pending"]) == (True, False)
    assert api.ok("get", f"/vessels/{vessel}/production?last=2026-06-01")["periods"] == []
    assert api.ok("get", f"/sensors/{sensor}/scores")[0]["filled_rows"] >= 450
    assert b"estimated" in api.ok("get", f"/logs/{log}/filled.csv")

    run = api.ok("post", f"/logs/{log}/runs", {"kind": "gauge-check"})["id"]
    assert api.get(f"/api/runs/{run}/files/result.json").status_code == 409
    work_off()
    assert "report.html" in api.ok("get", f"/runs/{run}")["files"]
    result = json.loads(api.ok("get", f"/runs/{run}/files/result.json"))
    assert [fault["kind"] for fault in result["tables"]["faults"]] == ["dead"]
    assert b"dead" in api.ok("get", f"/runs/{run}/tables/faults")
    assert api.send("post", f"/runs/{run}/sensor").status_code == 400

    report = api.ok("post", "/reports", {"title": "Day 2", "day": "2026-06-02", "runs": [run]})
    version = api.ok("post", f"/reports/{report['id']}/publish")["id"]
    link = api.ok("post", f"/published/{version}/links", {"recipient": "The client"})
    assert f"{total['volume_m3']:,.0f} m³ were metered" in Client().get(link["url"]).text
    api.ok("delete", f"/links/{link['id']}")
    assert Client().get(link["url"]).status_code == 404

    api.ok("post", f"/vessels/{vessel}/deactivate")
    assert [each["active"] for each in api.ok("get", f"/vessels/{vessel}/sensors")] == [False]


def test_surveys_and_delays_reach_production_until_they_are_deleted(api, assignment, work_off):
    with_true_facts(assignment)
    upload(assignment, day(2))
    vessel, volume = f"/vessels/{assignment.pk}", day(2).truth["volume"].iloc[-1]
    stretch = {"start": "2026-06-02T00:00:00", "end": "2026-06-02T05:00:00"}
    survey = api.ok("post", f"{vessel}/surveys", stretch | {"volume": volume})
    delay = api.ok("post", f"{vessel}/delays", stretch | {"text": "Fog"})
    assert api.ok("get", f"{vessel}/surveys") == [survey]
    assert api.ok("get", f"{vessel}/delays") == [{"id": delay["id"], **stretch, "text": "Fog"}]

    def result():
        work_off()
        (run,) = api.ok("get", f"{vessel}/production")["production_runs"]
        return api.ok("get", f"/runs/{run}/files/result.json")

    (compared,) = json.loads(result())["tables"]["surveys"]
    assert compared["volume_m3"] == pytest.approx(compared["surveyed_m3"], rel=0.03)
    assert b"Fog" in result()
    api.ok("delete", f"/surveys/{survey['id']}")
    api.ok("delete", f"/delays/{delay['id']}")
    assert (b"surveyed_m3" in result(), b"Fog" in result()) == (False, False)

    for wrong, said in [({"end": "2026-06-01"}, "after"), ({"end": "2026-06-03T00:00Z"}, "zone")]:
        refused = api.send("post", f"{vessel}/delays", stretch | wrong | {"text": "Fog"})
        assert said in refused.json()["detail"]


def test_production_follows_a_logs_label(api, assignment, work_off):
    log = api.file(f"/vessels/{assignment.pk}/logs", "day.csv", csv_of(day(2))).json()["id"]
    work_off()
    for simulated in (True, False):
        assert api.ok("patch", f"/logs/{log}", {"simulated": simulated})["name"] == "day.csv"
        work_off()
        assert api.ok("get", f"/vessels/{assignment.pk}/production")["simulated"] == simulated


def test_an_upload_resumes_and_its_question_is_answered(api, assignment, work_off):
    log = api.post(f"/api/vessels/{assignment.pk}/logs", {"name": "Tide"}).json()["id"]
    described = {"name": "tide.csv", "size": len(AMBIGUOUS), "key": "k"}
    file = api.ok("post", f"/logs/{log}/uploads", described)["id"]

    def send(start, end=None):
        return api.put(f"/api/files/{file}/content?offset={start}", AMBIGUOUS[start:end])

    assert [send(0, 30).json()["received"] for _ in range(2)] == [30, 30]
    assert send(40).status_code == 409
    resumed = api.ok("post", f"/logs/{log}/uploads", described)
    assert send(resumed["received"]).json()["state"] == "waiting"
    work_off()
    assert "day-first" in dict(api.ok("get", f"/files/{file}")["question"]["choices"])
    assert api.send("post", f"/logs/{log}/runs", {"kind": "heave"}).status_code == 400

    for method, path, body, start in [
        ("post", "answer", {"choice": "day-first"}, "2026-04-03 10:00:00"),
        ("put", "reading", {"date_order": "month-first"}, "2026-03-04 10:00:00"),
    ]:
        job = api.ok(method, f"/files/{file}/{path}", body)["id"]
        work_off()
        assert api.ok("get", f"/jobs/{job}")["state"] == "done"
        assert api.ok("get", f"/logs/{log}")["current"]["start"] == start

    wrong = api.send("patch", f"/logs/{log}/channels", {"channels": {"Level": {"role": "mood"}}})
    assert 'no role "mood"' in wrong.json()["detail"]
    api.ok("patch", f"/logs/{log}/channels", {"channels": {"Level": {"unit": "m"}}})
    work_off()
    assert api.ok("get", f"/logs/{log}/channels")[0]["unit"] == "m"


def test_a_refused_file_leaves_no_empty_log(api, assignment):
    assert "is empty" in api.file(f"/vessels/{assignment.pk}/logs", "a.csv", b"").json()["detail"]
    assert api.ok("get", "/logs")["count"] == 0


def test_a_run_is_checked_against_its_schema_and_can_be_cancelled(api, simulated_log):
    studies = {study["kind"]: study for study in api.ok("get", "/studies")}
    most = studies["sensor"]["options"]["properties"]["budget"]["maximum"]
    path = f"/logs/{simulated_log.pk}/runs"
    refused = api.send("post", path, {"kind": "sensor", "options": {"budget": most + 1}})
    assert (refused.status_code, "budget" in refused.json()["detail"]) == (400, True)
    job = api.ok("post", path, {"kind": "sensor", "options": {"budget": most}})["job"]["id"]
    assert api.ok("post", f"/jobs/{job}/cancel")["state"] == "cancelled"
    assert api.ok("post", f"/jobs/{job}/retry")["state"] == "queued"


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/nothing", "", 404),
        ("GET", f"/logs/{10**30}", "", 404),
        ("GET", f"/logs?offset={10**30}", "", 422),
        ("PUT", "/vessels", "", 405),
        ("POST", "/vessels", "", 422),
        ("POST", "/vessels", "{", 400),
        ("POST", "/vessels", "[" * 5000, 400),
        ("POST", "/vessels", '{"name": "a\\u0000"}', 400),
        ("POST", "/vessels", '{"name": "\\ud800"}', 400),
        ("POST", "/vessels", '{"name": "a", "pipe_diameter": NaN}', 422),
        ("POST", "/vessels", '{"name": "a", "pipe_diamter": 0.8}', 422),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_refusal_is_json_with_a_sentence(api, method, path, body, status):
    response = api.generic(method, f"/api{path}", body, "application/json")
    assert response.status_code == status
    assert len(response.json()["detail"].split()) > 2


def test_the_reference_is_public_and_names_no_other_host():
    page = Client().get("/api/docs")
    assert "swagger-ui-bundle.js" in page.text
    assert "//" not in page.text
    assert "/api/vessels/{vessel}/live" in Client().get("/api/openapi.json").json()["paths"]


LIVE_WITHOUT_TORCH = """
import json, sys, django
django.setup()
from django.core.management import call_command
call_command("migrate", verbosity=0)
import portal.urls
from portal.projects.models import Project, Vessel
from portal.sensors import feed, versions, watch
from analytics.sensor.export import to_onnx
vessel = Project.objects.create().assignments.create(vessel=Vessel.objects.create())
version = versions.add_version(vessel, open(sys.argv[1], "rb").read(), None)
versions.activate(version, None)
feed.take_rows(vessel, json.load(sys.stdin))
assert watch.watch(vessel).checks and to_onnx(version.load())
print(sorted({"torch", "sklearn"} & set(sys.modules)))
"""


@pytest.mark.slow
def test_serving_a_sensor_imports_neither_torch_nor_sklearn(tmp_path):
    (tmp_path / "model.zip").write_bytes(model())
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("CUTTERHEAD_")}
    printed = subprocess.check_output(
        [sys.executable, "-c", LIVE_WITHOUT_TORCH, tmp_path / "model.zip"],
        input=json.dumps(rows_of(day(2), slice(20))),
        env=inherited | {"DJANGO_SETTINGS_MODULE": "tests.portal.settings"},
        text=True,
    )
    assert printed.strip() == "[]"
