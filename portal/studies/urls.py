from django.urls import path

from portal.studies.views import listing, results, starting

app_name = "studies"
urlpatterns = [
    path("logs/<int:pk>/studies/", starting.pick, name="new"),
    path("logs/<int:pk>/studies/<slug:kind>/", starting.form, name="form"),
    path("projects/<int:pk>/runs/", listing.runs, name="list"),
    path("projects/<int:pk>/compare/", listing.side_by_side, name="compare"),
    path("projects/<int:pk>/compare/<name>.<extension>", listing.table, name="compared_table"),
    path("runs/<int:pk>/", results.detail, name="run"),
    path("runs/<int:pk>/fits/", results.fits, name="fits"),
    path("runs/<int:pk>/files/<name>", results.file, name="file"),
    path("runs/<int:pk>/tables/<name>.<extension>", results.table, name="table"),
    path("runs/<int:pk>/delete/", results.delete, name="delete"),
    path("runs/<int:pk>/clone/", starting.clone, name="clone"),
    path("runs/<int:pk>/channels/", starting.channels, name="channels"),
    path("runs/<int:pk>/other-protocol/", starting.other_protocol, name="other_protocol"),
]
