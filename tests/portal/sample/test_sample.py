from portal.datasets.models import Dataset
from portal.jobs import lifecycle, running
from portal.jobs.models import Job
from portal.studies.models import Run


def test_the_sample_is_two_simulated_vessels_and_one_study_even_after_a_crash(viewer, monkeypatch):
    loading = viewer.post("/sample/")["Location"]
    assert viewer.get(loading).status_code == 200

    replaced = running.claim("a worker that is given up for dead")
    with monkeypatch.context() as patch:
        give_up = lambda *_: lifecycle.interrupt(replaced, "It went quiet.")  # noqa: E731
        patch.setattr("portal.sample.tasks.build_version", give_up)
        running.run(replaced)
    running.work_off("its successor", quick_only=True)

    logs = Dataset.objects.all()
    assert len({log.vessel for log in logs}) == 2
    assert all(log.simulated and log.current and log.files.count() == 1 for log in logs)
    run = Run.objects.get(kind="pca-lstm")
    assert (run.simulated, run.job.state) == (True, Job.State.WAITING)
    assert viewer.get(loading)["Location"] == run.get_absolute_url()
