"""Blocks as HTML. Every value is escaped, but for the figures that we drew."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from counterflow.present.blocks import Block

if TYPE_CHECKING:
    from jinja2 import Environment


def page(title: str, blocks: Iterable[Block]) -> str:
    return render("plain.html", title=title, blocks=blocks)


def fragment(blocks: Iterable[Block]) -> str:
    """For a notebook, whose own styles apply."""
    return render("fragment.html", blocks=blocks)


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("counterflow.present"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment
