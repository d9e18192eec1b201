from django.urls import path

from portal.dashboards.forms import DelayNoteForm, SurveyForm
from portal.dashboards.models import DelayNote, Survey
from portal.dashboards.views import boards, entries, latest

app_name = "dashboards"
urlpatterns = [
    path("fleet/", boards.fleet, name="fleet"),
    path("projects/<int:pk>/latest-errors/", latest.of_project, name="project_errors"),
    path("projects/<int:pk>/day-report/", entries.day_report, name="day_report"),
    path("vessels/<int:pk>/latest-errors/", latest.of_vessel, name="vessel_errors"),
    path("vessels/<int:pk>/survey/", entries.enter, {"form_class": SurveyForm}, name="survey"),
    path("vessels/<int:pk>/delay/", entries.enter, {"form_class": DelayNoteForm}, name="delay"),
    path("surveys/<int:pk>/delete/", entries.delete, {"model": Survey}, name="delete_survey"),
    path("delays/<int:pk>/delete/", entries.delete, {"model": DelayNote}, name="delete_delay"),
]
