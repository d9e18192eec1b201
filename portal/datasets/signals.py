from django.dispatch import Signal

# Sent with `version` when a log has a new current version. It is sent inside the transaction that
# makes it so: a job that a receiver queues is then neither lost nor doubled by a crash.
version_ready = Signal()
