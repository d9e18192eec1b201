"""Forms whose rules are those of a pydantic model, so that each bound is stated once."""

from collections.abc import Mapping
from typing import Any

from django.forms import BaseForm
from pydantic import BaseModel, ValidationError


def validated[Rules: BaseModel](
    form: BaseForm, rules: type[Rules], given: Mapping[str, Any]
) -> Rules | None:
    """The model made from `given`, or None, with each fault shown at the form's field."""
    try:
        return rules.model_validate(given)
    except ValidationError as invalid:
        for error in invalid.errors():
            name = str(error["loc"][0]) if error["loc"] else ""
            message = error["msg"].removeprefix("Value error, ").replace("Input", "It", 1)
            message = f"{message[:1].upper()}{message[1:].rstrip('.')}."
            form.add_error(name if name in form.fields else None, message)
        return None
