import logging
from datetime import timedelta

from django.db import IntegrityError
from django.utils import timezone

from portal.jobs.kinds import chore
from portal.trash.contents import KEPT, deletable_models, destroy

logger = logging.getLogger(__name__)


@chore(every=timedelta(hours=1))
def empty_trash() -> None:
    for label, model in deletable_models().items():
        for thing in model._default_manager.filter(deleted_at__lt=timezone.now() - KEPT):
            try:
                destroy(thing)
            except IntegrityError:
                # One row that something still needs must not keep all the others on the disk.
                logger.exception("%s %s could not be removed", label, thing.pk)
