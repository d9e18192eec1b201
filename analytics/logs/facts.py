"""What is known of a vessel and its project apart from the log."""

from pydantic import BaseModel, ConfigDict, Field


class Facts(BaseModel):
    """A fact left empty is taken from the log, where the log has it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    pipe_diameter: float | None = Field(
        None, ge=0.05, le=2, title="Pipe diameter (m)", description="Inside, at the flow meter."
    )
    water_density: float | None = Field(
        None, ge=0.95, le=1.1, title="Water density (t/m³)", description="1.025 at sea."
    )
    soil_density: float | None = Field(
        None,
        ge=1.15,
        le=3,
        title="Soil density (t/m³)",
        description="In situ, usually 1.8 to 1.95. With 2.65, volumes are of solids alone.",
    )
