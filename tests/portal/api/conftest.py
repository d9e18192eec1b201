from datetime import timedelta

import pytest
from django.utils import timezone

from analytics.results.document import TextPart
from portal.dashboards.models import DelayNote, Survey
from portal.datasets.logs import exclude
from portal.reports import drafting, sharing
from portal.sensors.training import train
from tests.portal.gauged import activated


@pytest.fixture
def things(assignment, simulated_log, owner):
    """One of each kind in the project, under the name that the API's addresses give it."""
    user, version = owner.user, simulated_log.current
    training = train(assignment, user)
    report = drafting.create_report(assignment.project, "Day", user, [TextPart(text="Calm")])
    published = drafting.publish(report, user)
    sharing.share(published, "Client", 1, user)
    now = timezone.now()
    stretch = {"assignment": assignment, "start": now, "end": now + timedelta(hours=1)}
    return {
        "survey": Survey.objects.create(volume=2000, **stretch),
        "delay": DelayNote.objects.create(text="Fog", **stretch),
        "vessel": assignment,
        "log": simulated_log,
        "file": simulated_log.files.get(),
        "exclusion": exclude(simulated_log, version.start, version.start + 60, "", user),
        "run": training.run,
        "job": training.job,
        "training": training,
        "sensor": activated(assignment),
        "report": report,
        "version": published,
        "link": published.links.get(),
    }
