"""The one error that is shown to users as it stands."""


class InputError(Exception):
    """The input cannot be used. The message names the place, the cause and how to mend it."""
