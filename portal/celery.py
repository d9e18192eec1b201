"""The Celery application. A message only wakes a worker: the work itself is in the database."""

from celery import Celery
from django.conf import settings
from kombu.transport.sqlalchemy import Transport as SqlTransport

SqlTransport.polling_interval = 0.1

app = Celery("cutterhead", fixups=[])
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0}
    if settings.CELERY_BROKER_URL.startswith("redis")
    else {},
    # A page never waits for a broker that is down: the sweeper sends the message again.
    task_publish_retry=False,
    task_ignore_result=True,
    # A solo worker fetches nothing while it works, so it needs no limit. With one, a worker whose
    # acknowledgement met a restart of Redis would never fetch again.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
)
