from django.apps import AppConfig


class DashboardsConfig(AppConfig):
    name = "portal.dashboards"

    def ready(self) -> None:
        from portal.dashboards import automatic, logbooks
        from portal.datasets.signals import version_ready
        from portal.projects.signals import facts_changed
        from portal.sensors.signals import sensor_changed
        from portal.studies.signals import run_finished

        version_ready.connect(automatic.study_new_version)
        facts_changed.connect(automatic.study_vessel)
        sensor_changed.connect(automatic.study_vessel)
        run_finished.connect(logbooks.enter_run)
