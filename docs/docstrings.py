"""Prepare the docstrings for the API reference that mkdocstrings makes."""

import re

import griffe


class Docstrings(griffe.Extension):
    def on_instance(self, *, obj, **_):
        """Fence each example, which Markdown would take for a quotation."""
        if obj.docstring:
            example = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)
            obj.docstring.value = example.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)

    def on_package(self, *, pkg, **_):
        """List too the types that occur in signatures, which `__all__` leaves out."""
        for module in (pkg, pkg["results"]) if pkg.name == "spacetime" else ():
            for name, member in module.members.items():
                if not name.startswith("_") and (member.is_alias or member.is_attribute):
                    member.public = True
