"""Two projects that share one vessel, each with one of everything that an address can name.

Every name that a user can give is hostile, and ends in its project's mark.
"""

import io
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from analytics.logs.channels.understand import Correction
from analytics.results.document import TextPart, contents
from portal.accounts.links import password_path
from portal.accounts.models import User
from portal.api import tokens
from portal.api.models import Token
from portal.dashboards.models import DelayNote, Survey
from portal.datasets import logs, uploads
from portal.jobs import running
from portal.projects.activity import discard
from portal.projects.models import Project, Role, Vessel
from portal.reports import drafting, sharing
from portal.sensors import training
from portal.sensors.feed import take_rows
from portal.studies.runs import start_run
from portal.tokens import hashed, new_token
from tests.portal.gauged import csv_of, day, rows_of

MARKUP = "<a href=x id=hit>"
HOSTILE = f"=1+1{MARKUP}\"'"
OURS, THEIRS = "Quokka", "Wombat"
GAUGE, SPARE = "Mixture density (t/m³)", "TAG_2002"


def build():
    """By mark, the names of the things of each project, and their ids or secrets."""
    vessel = Vessel.objects.create(
        name=HOSTILE, pump_layout=HOSTILE, pipe_diameter=day(1).facts.pipe_diameter
    )
    User.objects.create_user("administrator", is_superuser=True)
    ours = {"owner": Role.OWNER, "editor": Role.EDITOR, "viewer": Role.VIEWER}
    ours |= {"closed": Role.OWNER, "removed": Role.OWNER}
    world = {
        OURS: _project(vessel, OURS, ours),
        THEIRS: _project(vessel, THEIRS, {"outsider": Role.OWNER}),
    }
    User.objects.filter(username="closed").update(is_active=False)
    User.objects.get(username="removed").memberships.all().delete()
    return world


def _project(vessel, mark, roles):
    name, facts = f"{HOSTILE}{mark}", day(1).facts
    project = Project.objects.create(
        name=name,
        description=name,
        contract_volume=1e6,
        water_density=facts.water_density,
        soil_density=facts.soil_density,
    )
    own = project.assignments.create(vessel=Vessel.objects.create(name=name))
    things = {"project": project, "own_vessel": own, "own_hull": own.vessel}
    for username, role in (roles | {f"colleague{mark}": Role.VIEWER}).items():
        person = User.objects.create_user(username, first_name=name)
        things |= {"person": person, "member": project.memberships.create(user=person, role=role)}
        things[f"{username}'s token"] = tokens.issue(project, person, name)
    things["uid"], things["reset"] = password_path(person).split("/")[2:4]
    things["token"] = Token.objects.get(user=person)

    user = User.objects.get(username=next(iter(roles)))
    things["read-only token"] = tokens.issue(project, user, name, read_only=True)
    things["revoked token"] = tokens.issue(project, user, name)
    tokens.revoke(Token.objects.get(token_hash=hashed(things["revoked token"])), user)
    things["welcome"] = new_token()
    things["invitation"] = project.invitations.create(
        recipient=name,
        role=Role.VIEWER,
        token_hash=hashed(things["welcome"]),
        invited_by=user,
        expires_at=timezone.now() + timedelta(days=1),
    )
    things |= _vessel(project.assignments.create(vessel=vessel), name, user)
    things |= _report(things["run"], name, user)
    return {word: getattr(thing, "pk", thing) for word, thing in things.items()}


def _vessel(assignment, name, user):
    start = datetime(2026, 6, 1, 1, tzinfo=UTC)
    stretch = {"assignment": assignment, "start": start, "end": start + timedelta(hours=1)}
    survey = Survey.objects.create(volume=2000, **stretch)
    note = DelayNote.objects.create(text=name, **stretch)
    things = _log(assignment, name, user)
    trained = training.train(assignment, user, budget=5, target=things["gauge"])
    twin = start_run(things["log"].current, "gauge-check", {}, user)
    running.work_off("test")
    trained.refresh_from_db()
    assert trained.activated, trained.outcome or trained.job.error
    take_rows(assignment, rows_of(day(1), slice(20)))
    binned = logs.create_log(assignment, name, user)
    discard(binned, assignment.project, user)
    return things | {
        "vessel": assignment,
        "survey": survey,
        "delay": note,
        "run": trained.run,
        "job": trained.run.job,
        "twin": twin,
        "training": trained,
        "sensor": trained.sensor,
        "binned_log": binned,
    }


def _log(assignment, name, user):
    gauge, spare = f"{name} gauge", f"{name} spare"
    header, rows = csv_of(day(1, hours=3)).decode().split("\n", 1)
    for old, new in ((GAUGE, gauge), (SPARE, spare)):
        header = header.replace(old, '"{}"'.format(new.replace('"', '""')))
    log = logs.create_log(assignment, name, user, simulated=True)
    file = uploads.add_file(log, f"{name}.csv", io.BytesIO(f"{header}\n{rows}".encode()), user)
    binned = uploads.add_file(log, name, io.BytesIO(b"x"), user)
    logs.remove_file(binned, user)
    running.work_off("test")
    log.refresh_from_db()
    corrections = {
        gauge: Correction(role="mixture_density", unit="t/m³"),
        spare: Correction(unit=name),
    }
    logs.correct_channels(log.current, corrections, user)
    exclusion = logs.exclude(log, log.current.start, log.current.start + 60, name, user)
    running.work_off("test")
    log.refresh_from_db()
    return {
        "log": log,
        "file": file,
        "binned_file": binned,
        "upload": uploads.begin_upload(log, name, 10, user),
        "exclusion": exclusion,
        "gauge": gauge,
        "spare": spare,
    }


def _report(run, name, user):
    run.refresh_from_db()
    result = run.result()
    everything = {key for pieces in contents(result).values() for key in pieces}
    parts = [TextPart(heading=name, text=name), *drafting.parts_of_run(run, result, everything)]
    report = drafting.create_report(run.project, name, user, parts)
    version = drafting.publish(report, user)
    version.comments.create(author=user, text=name)
    secret = sharing.share(version, name, 1, user)
    return {
        "report": report,
        "part": report.items.first(),
        "published": version,
        "link": version.links.get(),
        "shared": secret,
    }
