"""Work that runs on Celery workers, with a database row as the truth about each job."""
