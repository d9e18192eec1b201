from django.urls import path

from portal.reports.views import drafts, published

app_name = "reports"
urlpatterns = [
    path("projects/<int:pk>/reports/", drafts.listing, name="list"),
    path("projects/<int:pk>/reports/new/", drafts.new, name="new"),
    path("runs/<int:pk>/report/", drafts.copy_from_run, name="copy"),
    path("runs/<int:pk>/validation-report/", drafts.validation, name="validation"),
    path("reports/<int:pk>/", drafts.detail, name="detail"),
    path("reports/<int:pk>/draft/", drafts.draft, name="draft"),
    path("reports/<int:pk>/rename/", drafts.rename, name="rename"),
    path("reports/<int:pk>/publish/", drafts.publish, name="publish"),
    path("reports/<int:pk>/delete/", drafts.delete, name="delete"),
    path("report-parts/<int:pk>/edit/", drafts.edit_text, name="edit_text"),
    path("report-parts/<int:pk>/up/", drafts.move, {"places": -1}, name="move_up"),
    path("report-parts/<int:pk>/down/", drafts.move, {"places": 1}, name="move_down"),
    path("report-parts/<int:pk>/remove/", drafts.remove, name="remove"),
    path("published/<int:pk>/", published.version, name="version"),
    path("published/<int:pk>/print", published.printable, name="print"),
    path("published/<int:pk>/report.<extension>", published.file, name="file"),
    path("published/<int:pk>/share/", published.share, name="share"),
    path("report-links/<int:pk>/revoke/", published.revoke, name="revoke"),
    path("shared/<slug:token>/", published.shared, name="shared"),
    path("shared/<slug:token>/report.<extension>", published.shared, name="shared_file"),
]
