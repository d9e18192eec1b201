"""The one error that is shown to users as it stands."""


class InputError(Exception):
    """The input cannot be used. The message names the place, the cause and how to mend it."""


def refuse_newer(what: str, stored_format: int, known_format: int) -> None:
    if stored_format > known_format:
        raise InputError(f"{what} was saved by a newer version of Cutterhead. Upgrade to open it.")
