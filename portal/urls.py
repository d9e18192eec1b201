from django.urls import include, path

from portal import views
from portal.projects.views import projects

handler500 = views.server_error
urlpatterns = [
    path("", projects.home, name="home"),
    path("healthz", views.health, name="health"),
    path("", include("portal.accounts.urls")),
    path("", include("portal.projects.urls")),
    path("", include("portal.jobs.urls")),
    path("", include("portal.datasets.urls")),
    path("", include("portal.studies.urls")),
    path("", include("portal.sample.urls")),
    path("", include("portal.trash.urls")),
    path("", include("portal.reports.urls")),
    path("", include("portal.dashboards.urls")),
    path("", include("portal.operations.urls")),
    path("", include("portal.sensors.urls")),
    path("", include("portal.api.urls")),
]
