from datetime import timedelta

from analytics.errors import InputError
from portal.datasets.building import build_version
from portal.datasets.logs import follow_project_clock
from portal.datasets.models import Dataset, FileState, SourceFile
from portal.datasets.versions import prune
from portal.jobs.kinds import chore, job_kind
from portal.jobs.work import Work


@job_kind("read-log", quick=True)
def read_log(work: Work, dataset: int) -> None:
    """Goes round until no change has been asked for meanwhile. Doing it twice does no harm."""
    row = Dataset.objects.filter(pk=dataset)
    set_aside = SourceFile.objects.filter(
        tried_by=work.job, state=FileState.SET_ASIDE, deleted_at=None
    )
    set_aside.update(state=FileState.WAITING, problem="", question=None)  # for "Run again"
    while log := row.first():
        log.files.filter(state=FileState.WAITING).update(tried_by=work.job)
        build_version(log, work.progress)
        if (built := row.first()) and follow_project_clock(built):
            continue
        if row.filter(revision=log.revision).update(job=None):
            break
    if source := set_aside.first():
        raise InputError(source.problem)


chore(every=timedelta(minutes=15))(prune)
