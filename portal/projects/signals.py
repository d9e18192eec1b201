from collections.abc import Iterable

from django.dispatch import Signal

from portal.accounts.models import User
from portal.projects.models import Assignment

# Sent after commit, with `assignment` and `user`, when its vessel's or project's facts are edited,
# and when something of its project comes back from the trash.
facts_changed = Signal()


def announce_facts(assignments: Iterable[Assignment], user: User) -> None:
    for assignment in assignments:
        facts_changed.send(Assignment, assignment=assignment, user=user)
