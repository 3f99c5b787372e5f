"""The kinds of value that settings take, as people write them."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return value if value is None or isinstance(value, list | dict) else str(value)


def _several(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_several)]
AnyCase = BeforeValidator(_lower)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
