"""Hostile names stay text. test_routes.py looks for them in the markup of every page."""

import csv
import io
import re
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import pandas as pd
from django.contrib.staticfiles import finders

from analytics.logs.reading import read_files
from portal.cli import main
from portal.studies.models import Run
from tests.portal.access.calling import Caller
from tests.portal.access.rules import RULES
from tests.portal.access.world import HOSTILE, MARKUP, OURS
from tests.portal.live import watched_page

SITE = "https://portal.test"
WITH_CHARTS = (
    "datasets:explorer",
    "datasets:quality",
    "studies:run",
    "reports:shared",
    "sensors:live",
    "projects:vessel",
)
DRAWN = "() => document.querySelector('.main-svg') && !document.querySelector('.chart:not(.drawn)')"


def test_no_name_breaks_a_header_or_becomes_a_formula(world):
    caller = Caller(world[OURS], "owner", world[OURS]["owner's token"])
    answers = [caller.call(name) for name, rule in RULES.items() if "GET" in rule.who]
    for run in Run.objects.finished().filter(dataset=world[OURS]["log"]):
        for name in [*run.files, "tables.xlsx"]:
            answers.append(caller.call("studies:file", words=[run.pk, name]))
        for name in run.result().tables:
            answers.append(caller.call("studies:table", words=[run.pk, name, "csv"]))

    hostile = {"csv": 0, "xlsx": 0}
    for answer in answers:
        if header := answer.headers.get("Content-Disposition"):
            assert re.fullmatch(r'attachment; filename="[\w .()-]+"', header)
            if header.endswith('.xlsx"'):
                book = openpyxl.load_workbook(io.BytesIO(answer.body))
                cells = [cell for sheet in book for row in sheet for cell in row]
                assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
                hostile["xlsx"] += sum(str(cell.value).startswith(HOSTILE) for cell in cells)
            # An original comes back as it was uploaded.
            elif header.endswith('.csv"') and not header.endswith(f'{OURS}.csv"'):
                rows = csv.reader(io.StringIO(answer.body.decode("utf-8-sig")))
                cells = [cell for row in rows for cell in row]
                assert not any(cell.startswith(("=", "@", "+")) for cell in cells), header
                hostile["csv"] += sum(HOSTILE in cell for cell in cells)
    assert all(hostile.values())


def test_a_browser_draws_names_in_charts_as_text(world):
    caller = Caller(world[OURS], "owner")
    names = [name for name, rule in RULES.items() if "GET" in rule.who and "api" not in name]
    answers = {caller.path(name): caller.call(name) for name in names}

    def serve(route):
        path = urlsplit(route.request.url).path
        if answer := answers.get(path):
            route.fulfill(status=answer.status, headers=dict(answer.headers), body=answer.body)
        else:
            route.fulfill(path=Path(finders.find(path.removeprefix("/static/"))))

    drawn_as_text = set()
    with watched_page(SITE) as page:
        page.route("**/*", serve)
        for name in WITH_CHARTS:
            page.goto(caller.path(name))
            page.wait_for_function(DRAWN)
            assert page.locator("#hit, .main-svg a").count() == 0, name
            assert MARKUP in page.locator("body").inner_text(), name
            if any(MARKUP in text for text in page.locator(".main-svg text").all_text_contents()):
                drawn_as_text.add(name)
    assert drawn_as_text >= {"datasets:explorer", "datasets:quality", "studies:run"}


def test_a_channels_name_holds_nothing_that_a_database_refuses(tmp_path):
    pd.DataFrame({"Fl\0ow": [4.1, 4.3, 4.2]}).to_parquet(tmp_path / "day.parquet")
    reading = read_files([tmp_path / "day.parquet"], tmp_path / "log.parquet")
    assert [channel.name for channel in reading.channels] == ["Flow"]


def test_no_name_sends_a_control_code_to_the_terminal(tmp_path, capsys):
    clears = "\x1b[2J\x9b2J\x07"
    log = tmp_path / "day\u202evsc.csv"
    rows = (f"{row},{row % 7},{'?' if row == 9 else row % 5}" for row in range(300))
    log.write_text("\n".join([f"Time (s),Flow{clears} (m{clears}),Level{clears}", *rows]), "utf-8")
    study = ["study", "selection", str(log), "--out", str(tmp_path / "out"), "--workers", "1"]
    assert main(["read", str(log)]) == 0
    assert main([*study, "--target", f"Absent{clears}"]) == 2
    said = "".join(capsys.readouterr())
    assert "Level" in said
    assert "Absent" in said
    assert said.replace("\n", "").isprintable()
