"""Past a limit comes a refusal that names it, at a small cost in memory and processor time."""

import math
import time
import tracemalloc
from contextlib import contextmanager

import pytest

from analytics.errors import InputError
from analytics.studies.options import parse_options
from analytics.studies.registry import STUDIES, get_study
from portal.projects.models import Project
from portal.quota import result_bytes, stored_bytes
from tests.portal.access.calling import Caller
from tests.portal.access.world import OURS, THEIRS

# Far above what a refusal takes, so that only doing the work could pass them.
MOST_BYTES, MOST_CPU_SECONDS = 100 * 2**20, 20


@contextmanager
def cheaply():
    tracemalloc.start()
    start = time.process_time()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES
        assert time.process_time() - start < MOST_CPU_SECONDS
    finally:
        tracemalloc.stop()


@pytest.fixture
def caller(world):
    return Caller(world[OURS], "owner", world[OURS]["owner's token"])


@pytest.mark.parametrize("kind", STUDIES)
def test_every_option_of_every_study_has_a_bound(kind):
    options = get_study(kind).options
    for name in options.model_fields:
        for beyond in (10**15, -(10**15), math.nan, math.inf, "x" * 10**6, [10**15], ["1"] * 3000):
            with pytest.raises(InputError) as refusal:
                parse_options(options, {name: beyond})
            assert len(str(refusal.value)) < 3000, name


def test_a_flood_of_options_gets_a_short_refusal(caller):
    flood = dict.fromkeys(map(str, range(20_000)), 1)
    with cheaply():
        answer = caller.call("api:start_run", "POST", sends={"options": flood})
    assert (answer.status, len(answer.body) < 5000) == (400, True)


def test_a_body_past_the_limit_is_refused(caller):
    with cheaply():
        answer = caller.call("api:draft_report", "POST", sends={"text": "x" * 20_000_000})
    assert (answer.status, "limit" in answer.text) == (413, True)


@pytest.mark.parametrize(
    "name", ["api:start_run", "studies:clone", "datasets:refresh", "sample:load"]
)
def test_every_way_to_start_work_keeps_the_limit_of_jobs(caller, settings, name):
    settings.MAX_JOBS_PER_USER = 0
    with cheaply():
        assert "jobs under way, which is the limit" in caller.call(name, "POST").text


@pytest.mark.parametrize(
    "name",
    ["datasets:append", "api:append_file", "api:start_run", "reports:publish", "api:draft_report"],
)
def test_results_and_reports_count_towards_a_projects_storage(world, caller, settings, name):
    project = Project.objects.get(pk=world[OURS]["project"])
    settings.MAX_PROJECT_BYTES = stored_bytes(project) + result_bytes(project) // 2
    with cheaply():
        answer = caller.call(name, "POST")
    assert (answer.status, "storage limit" in answer.text) == (400, True)
    assert caller.call("api:get_run").status == 200


def test_a_token_past_its_rate_holds_up_no_other(world, caller, settings):
    other = Caller(world[THEIRS], token=world[THEIRS]["outsider's token"])
    settings.API_REQUESTS_PER_MINUTE = 5
    with cheaply():
        # Twice the limit and more, since the minute may turn meanwhile.
        statuses = [caller.client.get("/api/project").status_code for _ in range(20)]
    assert statuses.count(429) >= 10
    assert other.call("api:get_project").status == 200
