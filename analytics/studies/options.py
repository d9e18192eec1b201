"""The options that all studies share. Forms, `--set`, the API and the docs are made from them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails

from analytics.errors import InputError
from analytics.logs.clock import known_zone
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.results.words import IGNORED

MOST_PROBLEMS = 10
LONGEST_QUOTE = 80


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


# Marks a list option that may be typed as "a,b,c".
CommaSeparated = BeforeValidator(_split_commas)
# Marks an option whose values are channels, so that a form can offer the log's own.
NAMES_CHANNELS = Field(json_schema_extra={"channels": True})

_Name = Annotated[str, Field(max_length=10_000)]
ChannelName = Annotated[_Name | None, NAMES_CHANNELS]
ChannelNames = Annotated[list[_Name], CommaSeparated, NAMES_CHANNELS, Field(max_length=2000)]


def _known_zone(name: str) -> str:
    return name and known_zone(name)


TimeZone = Annotated[str, AfterValidator(_known_zone), Field(max_length=64, title="Time zone")]


class StudyOptions(Facts):
    target: ChannelName = Field(None, title="Target", description="The channel to estimate.")
    inputs: ChannelNames = Field(
        [], title="Inputs", description="Use exactly these channels instead of choosing them."
    )
    ignore: ChannelNames = Field([], title="Ignore", description="Never use these channels.")
    protocol: Literal["deployable", "published"] = Field(
        "deployable",
        title="Protocol",
        description="Deployable reports only what would hold on board. "
        "Published repeats the paper's own set-up, leaks included.",
    )
    train_fraction: float = Field(
        0.7,
        ge=0.1,
        le=0.95,
        title="Training share",
        description="The first part of the log that is learnt from; the rest is held out.",
    )
    seed: int = Field(
        0, ge=0, lt=2**31, title="Seed", description="The same seed gives the same numbers."
    )
    seeds: int = Field(
        1, ge=1, le=20, title="Repeats", description="How many seeds each model is trained with."
    )

    @property
    def facts(self) -> Facts:
        """The facts alone, so that a fit that needs no more is not repeated for other options."""
        return Facts(**{name: getattr(self, name) for name in Facts.model_fields})

    def ignored(self, log: Log) -> dict[str, str]:
        """The headers of the channels to ignore, each with the reason that a result gives."""
        return {log.channel(name).name: IGNORED for name in self.ignore}


def parse_options[Options: StudyOptions](
    options: type[Options], given: Mapping[str, Any]
) -> Options:
    """Validate options as typed by a user, naming each one that is wrong."""
    try:
        return options.model_validate(given)
    except ValidationError as invalid:
        problems = (_problem(error, options) for error in invalid.errors()[:MOST_PROBLEMS])
        raise InputError(" ".join(problems)) from None


def _problem(error: ErrorDetails, options: type[StudyOptions]) -> str:
    cause = error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        return f"{cause}."
    name = str(error["loc"][0])[:LONGEST_QUOTE]
    if error["type"] == "extra_forbidden":
        known = ", ".join(sorted(options.model_fields))
        return f'There is no option "{name}". The options are: {known}.'
    return f"Option {name}={str(error['input'])[:LONGEST_QUOTE]}: {cause}."


def describe_options(
    options: type[StudyOptions], skip: Collection[str] = ()
) -> Iterator[tuple[str, str, str]]:
    """Each option's name, its default as it would be typed, and what it means."""
    for name, field in options.model_fields.items():
        if name in skip:
            continue
        default = field.get_default(call_default_factory=True)
        listed = default if isinstance(default, list | tuple) else [default]
        meaning = f"{field.title or name}. {field.description or ''}".strip()
        if get_origin(field.annotation) is Literal:
            meaning += f" One of: {', '.join(map(str, get_args(field.annotation)))}."
        yield name, ",".join(str(item) for item in listed if item is not None), meaning
