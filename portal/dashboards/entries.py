"""Surveys and notes on delays, whose every change has the vessel's production worked out again."""

from analytics.errors import InputError
from analytics.studies.production_report.options import MOST_ENTRIES
from portal.accounts.models import User
from portal.dashboards.automatic import study_vessel
from portal.dashboards.models import DelayNote, Survey
from portal.projects.activity import discard, record


def add_entry(entry: Survey | DelayNote, user: User) -> None:
    assignment = entry.assignment
    if type(entry).objects.filter(assignment=assignment).count() >= MOST_ENTRIES:
        raise InputError(f"A vessel holds at most {MOST_ENTRIES:,} of these on one project.")
    entry.save()
    record(assignment.project, user, f"entered the {entry._meta.verbose_name}", entry)
    study_vessel(assignment)


def remove_entry(entry: Survey | DelayNote, user: User) -> None:
    discard(entry, entry.assignment.project, user)
    study_vessel(entry.assignment)
