from django.urls import path

from portal.operations import views

app_name = "operations"
urlpatterns = [path("operations/", views.status, name="status")]
