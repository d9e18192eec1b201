"""Every model, by kind. A new one is a file of its own and a line here."""

from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from analytics.models.model import Model

# Kind -> the module of this package that holds it, and its class.
MODELS = {
    "trees": "trees:Trees",
    "ridge": "ridge:Ridge",
    "lstm": "lstm:Lstm",
    "mlp": "mlp:Mlp",
    "dbn": "dbn:Dbn",
}


def model_from(settings: dict[str, Any]) -> Model:
    """The model whose `model_dump` this is."""
    model_class: type[Model] = resolve_name(f"analytics.models.{MODELS[settings['kind']]}")
    return model_class.model_validate(settings)


def _as_model(given: Any) -> Model:
    return given if isinstance(given, Model) else model_from(given)


# As the type of a field, it takes any model to JSON and back.
AnyModel = Annotated[SerializeAsAny[Model], BeforeValidator(_as_model)]
