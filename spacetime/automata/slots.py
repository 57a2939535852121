"""Formulas for what each cell of a layout holds, at every size at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import islpy as isl

from spacetime.analysis.affine.relations import AffineLayout, NotAffineError, Relation
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Const, Expr, Symbol, apply

_MOST_SLOTS = 16
_OPERATIONS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "min": "minimum",
    "max": "maximum",
    "div": "//",
    "fdiv_q": "//",
    "pdiv_q": "//",
    "pdiv_r": "%",
    "zdiv_r": "%",
    "eq": "==",
    "le": "<=",
    "lt": "<",
    "ge": ">=",
    "gt": ">",
    "and_": "&",
    "and_then": "&",
    "or_": "|",
    "or_else": "|",
    "cond": "where",
    "select": "where",
}


@dataclass(frozen=True)
class PartialIndex:
    """A partial function: where `guard` holds, it gives `index`."""

    guard: Expr
    index: tuple[Expr, ...]


def slots(layout: AffineLayout, array: Array) -> list[Relation]:
    """Return the relations from a cell to its first element of the array, its second, and so on."""
    left, found = layout.placed(array).reverse(), list[Relation]()
    while not left.is_empty():
        if len(found) == _MOST_SLOTS:
            raise NotAffineError
        found.append(left.lexmin().coalesce())
        left = left.subtract(found[-1])
    return found


def relation_to_formula(
    relation: Relation, among: Relation, sizes: Sequence[str], indices: Sequence[str]
) -> PartialIndex:
    """A single-valued relation in the notation, as simple as it can be on the points `among`."""
    names = {f"s{k}": name for k, name in enumerate(sizes)}
    names |= {f"x{k}": name for k, name in enumerate(indices)}

    def as_parameters(mapping: Relation) -> Relation:
        for axis in range(len(indices)):
            mapping = mapping.set_dim_name(isl.dim_type.in_, axis, f"x{axis}")
        return mapping.move_dims(
            isl.dim_type.param, len(sizes), isl.dim_type.in_, 0, len(indices)
        ).range()

    def convert(node: Any) -> Expr:
        if node.get_type() == isl.ast_expr_type.int:
            return Const(node.get_val().to_python())
        if node.get_type() == isl.ast_expr_type.id:
            return Symbol(names[node.get_id().get_name()])
        args = [convert(node.get_op_arg(k)) for k in range(node.get_op_n_arg())]
        if (name := node.get_op_type().name) == "minus":
            return -args[0]
        return apply(_OPERATIONS[name], *args)

    values = as_parameters(relation)
    everywhere = isl.AstBuild.from_context(as_parameters(isl.Map.from_domain(among)).params())
    within = isl.AstBuild.from_context(values.params())
    axes = range(values.dim(isl.dim_type.set))
    return PartialIndex(
        convert(everywhere.expr_from_set(values.params())),
        tuple(convert(within.expr_from_pw_aff(values.dim_min(axis))) for axis in axes),
    )


def cell_space(layout: AffineLayout) -> tuple[Any, list[Expr]]:
    """The space of the lattice's cells, and its coordinates."""
    cell: list[Expr] = [Symbol(f"i_{axis}") for axis in range(layout.axes)]
    space = layout.space(list(map(str, cell)))
    space.within(cell, layout.box.lengths)
    return space, cell
