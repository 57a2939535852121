"""How Jupyter shows our objects. The report layer registers the pictures."""

from functools import singledispatch


@singledispatch
def to_html(thing: object) -> str | None:
    return None


class Displayed:
    def _repr_html_(self) -> str | None:
        return to_html(self)
