"""A published version: for members, and for whoever holds a link."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from analytics.results.render import document_html, standalone_html
from analytics.results.tables import workbook
from portal.accounts.requests import Request
from portal.files import download
from portal.links import public_link
from portal.projects.access import project_page, reach
from portal.projects.models import Role
from portal.reports import sharing
from portal.reports.forms import CommentForm, ShareForm
from portal.reports.models import Comment, ShareLink, Version


def version(request: Request, pk: int) -> HttpResponse:
    shown = reach(request.user, Version, pk)
    form = CommentForm(request.POST or None, instance=Comment(version=shown, author=request.user))
    if form.is_valid():
        form.save()
        return redirect(reverse("reports:version", args=[pk], fragment="comments"))
    report, document = shown.report, shown.document
    comments = Comment.objects.filter(version__report=report).select_related("author", "version")
    context = {
        "version": shown,
        "document": document,
        "body": document_html(document),
        "versions": report.versions.defer("content").select_related("published_by"),
        "comments": comments.defer("version__content"),
        "form": form,
    }
    return project_page(request, report.project, "reports/version.html", context)


def printable(request: Request, pk: int) -> HttpResponse:
    return _reading_view(request, reach(request.user, Version, pk))


def file(request: Request, pk: int, extension: str) -> FileResponse:
    return _download(reach(request.user, Version, pk), extension)


@never_cache
def share(request: Request, pk: int) -> HttpResponse:
    shown = reach(request.user, Version, pk, Role.EDITOR)
    form, address = ShareForm(request.POST or None), ""
    if form.is_valid():
        token = sharing.share(shown, user=request.user, **form.cleaned_data)
        form, address = ShareForm(), public_link(request, reverse("reports:shared", args=[token]))
    links = ShareLink.objects.filter(version__report=shown.report).select_related("version")
    context = {
        "version": shown,
        "form": form,
        "address": address,
        "loopback": not settings.PUBLIC_URL,
        "links": links.defer("version__content"),
    }
    return project_page(request, shown.report.project, "reports/share.html", context)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    link = reach(request.user, ShareLink, pk, Role.EDITOR)
    sharing.revoke(link, request.user)
    return redirect("reports:share", link.version_id)


@login_not_required
@never_cache
@require_safe
def shared(request: HttpRequest, token: str, extension: str = "") -> HttpResponse | FileResponse:
    shown = sharing.open_link(token)
    if shown is None:
        return render(request, "reports/gone.html", status=404)
    response = _download(shown, extension) if extension else _reading_view(request, shown)
    response["X-Robots-Tag"] = "noindex"
    return response


def _reading_view(request: HttpRequest, shown: Version) -> HttpResponse:
    """The report and nothing else: no navigation, and no address but those of its downloads."""
    document = shown.document
    context = {"document": document, "body": document_html(document)}
    return render(request, "reports/reading.html", context)


def _download(shown: Version, extension: str) -> FileResponse:
    document = shown.document
    if extension == "html":
        content = standalone_html(document.title, document_html(document)).encode()
    elif extension == "xlsx":
        content = workbook(document.tables)
    else:
        raise Http404
    return download(content, f"{document.title} v{shown.number}.{extension}")
