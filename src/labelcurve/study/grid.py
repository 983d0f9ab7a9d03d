"""The `grid` params: which models, sizes and rule labelers the study runs."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from labelcurve.corpus.sample import check_size
from labelcurve.settings import StrictSettings


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("each entry may stand only once")
    return names


# These names become parts of stage names, paths and commands.
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
Size = Annotated[str, AfterValidator(check_size)]


class Grid(StrictSettings):
    models: Annotated[list[Name], Field(min_length=1), AfterValidator(_distinct)]
    sizes: Annotated[list[Size], Field(min_length=1), AfterValidator(_distinct)]
    rules: Annotated[list[Name], AfterValidator(_distinct)] = Field(default_factory=list)
