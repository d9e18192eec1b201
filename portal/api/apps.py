from django.apps import AppConfig
from django.db.models.signals import post_delete


class ApiConfig(AppConfig):
    name = "portal.api"

    def ready(self) -> None:
        from portal.api.tokens import revoke_with_membership
        from portal.projects.models import Membership

        post_delete.connect(revoke_with_membership, sender=Membership)
