from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from portal.accounts.requests import Request
from portal.projects.access import project_page, reach, visible
from portal.projects.models import Project
from portal.sample.tasks import FIRST_STUDY, create_sample, fill_sample
from portal.studies.models import Run


@require_POST
def load(request: Request) -> HttpResponse:
    return redirect("sample:loading", create_sample(request.user).pk)


def loading(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk)
    job = project.jobs.filter(kind=fill_sample.name).first()
    if job and not job.done:
        return project_page(request, project, "sample/loading.html", {"job": job})
    runs = visible(request.user, Run).filter(dataset__assignment__project=project)
    return redirect(runs.filter(kind=FIRST_STUDY).last() or project)
