from datetime import timedelta

from portal.files import remove_folder
from portal.jobs.kinds import chore
from portal.operations.models import PostponedRemoval


@chore(every=timedelta(minutes=15))
def remove_postponed() -> None:
    """While a backup is still under way, each is postponed anew."""
    for removal in PostponedRemoval.objects.all():
        remove_folder(removal.folder)
        removal.delete()
