from django.urls import path

from portal.trash import views

app_name = "trash"
urlpatterns = [
    path("trash/", views.listing, name="list"),
    path("trash/<label>/<int:pk>/restore/", views.restore, name="restore"),
    path("trash/<label>/<int:pk>/destroy/", views.destroy, name="destroy"),
]
