from django.apps import AppConfig


class DatasetsConfig(AppConfig):
    name = "portal.datasets"

    def ready(self) -> None:
        from portal.datasets.logs import refresh_vessel
        from portal.projects.signals import facts_changed

        facts_changed.connect(refresh_vessel)
