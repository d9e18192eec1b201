from django.apps import AppConfig


class SensorsConfig(AppConfig):
    name = "portal.sensors"

    def ready(self) -> None:
        from portal.datasets.signals import version_ready
        from portal.projects.signals import facts_changed
        from portal.sensors import scoring, training
        from portal.sensors.signals import sensor_changed
        from portal.studies.signals import run_finished

        version_ready.connect(scoring.score_version)
        sensor_changed.connect(scoring.score_vessel)
        facts_changed.connect(scoring.score_vessel)
        run_finished.connect(training.judge_finished)
