"""Every model. A new one is a file of its own and a line here."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from analytics.models.dbn import Dbn
from analytics.models.lstm import Lstm
from analytics.models.mlp import Mlp
from analytics.models.model import Model
from analytics.models.ridge import Ridge
from analytics.models.trees import Trees

# As the type of a field, it takes any model to JSON and back.
AnyModel = Annotated[Ridge | Trees | Lstm | Mlp | Dbn, Field(discriminator="kind")]


def model_from(settings: dict[str, Any]) -> Model:
    """The model whose `model_dump` this is."""
    model: Model = TypeAdapter(AnyModel).validate_python(settings)
    return model
