from django.dispatch import Signal

# Sent with `assignment`, inside the transaction that changes which sensor is active on it.
sensor_changed = Signal()
