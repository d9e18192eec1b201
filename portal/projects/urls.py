from django.urls import path

from portal.dashboards.views import boards
from portal.projects.views import history, invitations, members, projects, vessels

app_name = "projects"
urlpatterns = [
    path("projects/new/", projects.new, name="new"),
    path("projects/<int:pk>/", boards.project, name="detail"),
    path("projects/<int:pk>/settings/", projects.edit, name="edit"),
    path("projects/<int:pk>/delete/", projects.delete, name="delete"),
    path("projects/<int:pk>/members/", members.members, name="members"),
    path("projects/<int:pk>/activity/", history.activity, name="activity"),
    path("projects/<int:pk>/invite/", invitations.invite, name="invite"),
    path("invitations/<int:pk>/revoke/", invitations.revoke, name="revoke_invitation"),
    path("join/<token>/", invitations.join, name="join"),
    path("members/<int:pk>/role/", members.change_role, name="change_role"),
    path("members/<int:pk>/remove/", members.remove, name="remove_member"),
    path("projects/<int:pk>/vessels/new/", vessels.new, name="new_vessel"),
    path("projects/<int:pk>/vessels/<int:vessel>/bring/", vessels.bring, name="bring_vessel"),
    path("vessels/<int:pk>/", boards.vessel, name="vessel"),
    path("vessels/<int:pk>/edit/", vessels.edit, name="edit_vessel"),
    path("vessels/<int:pk>/delete/", vessels.delete, name="delete_vessel"),
]
