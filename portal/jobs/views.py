from django.http import HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from portal.accounts.requests import Request
from portal.jobs import lifecycle
from portal.jobs.models import Job
from portal.projects.access import project_page, reach
from portal.projects.models import Role


def status(request: Request, pk: int) -> HttpResponse:
    """The fragment that a page polls. When the job has ended, the whole page is reloaded."""
    job = reach(request.user, Job, pk)
    if not job.active:
        return HttpResponseClientRefresh()
    return project_page(request, job.project, "jobs/_progress.html", {"job": job})


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    job = reach(request.user, Job, pk, Role.EDITOR)
    lifecycle.cancel(job)
    return _back(request, job)


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    job = reach(request.user, Job, pk, Role.EDITOR)
    lifecycle.retry(job, request.user)
    return _back(request, job)


def _back(request: Request, job: Job) -> HttpResponse:
    page = request.headers.get("Referer", "")
    ours = url_has_allowed_host_and_scheme(page, {request.get_host()})
    return HttpResponseRedirect(page if ours else job.project.get_absolute_url())
