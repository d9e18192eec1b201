from django.db.models import QuerySet
from ninja import Router
from ninja.pagination import paginate

from portal.api.access import Call, find, within
from portal.api.schemas import JobOut, Pages
from portal.jobs import lifecycle
from portal.jobs.models import Job

router = Router(tags=["Jobs"])


@router.get("/jobs", response=list[JobOut])
@paginate(Pages)
def list_jobs(request: Call, active: bool = False) -> QuerySet[Job]:
    """The newest first. With `active`, only those that have not ended."""
    jobs = within(request, Job.objects.whole()).order_by("-pk")
    return jobs.filter(pk__in=Job.objects.active()) if active else jobs


@router.get("/jobs/{int:job}", response=JobOut)
def get_job(request: Call, job: int) -> Job:
    return find(request, Job, job)


@router.post("/jobs/{int:job}/cancel", response=JobOut)
def cancel_job(request: Call, job: int) -> Job:
    lifecycle.cancel(find(request, Job, job))
    return find(request, Job, job)


@router.post("/jobs/{int:job}/retry", response=JobOut)
def retry_job(request: Call, job: int) -> Job:
    """Run a failed or cancelled job again."""
    lifecycle.retry(find(request, Job, job), request.user)
    return find(request, Job, job)
