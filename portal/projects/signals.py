from django.dispatch import Signal

# Sent after commit, with `assignment` and `user`, when its vessel's or project's facts are edited.
facts_changed = Signal()
