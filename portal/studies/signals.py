from django.dispatch import Signal

# Sent by the worker, with `run`, once the run's result is committed.
run_finished = Signal()
