"""One run of an automaton, as a GIF or as a page with a time slider."""

import base64
import io
import math
from collections.abc import Iterator
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spacetime.automata.history import NOTHING, Layer, record_history
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Problem
from spacetime.core.scratchpads import spelling
from spacetime.core.system.overwriting import prepare_output
from spacetime.core.types import Ints
from spacetime.report.files import ANIMATION, MARK, PAGE, write_file
from spacetime.report.pages import page
from spacetime.report.text import printable
from spacetime.training.models import Automaton, Model

_PANELS, _FRAMES, _SIDE, _LEGIBLE = 8, 120, 280, 11
_FONT = Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"


def write_animation(
    model: Model, problem: Problem, path: str, *, net: bool = False, force: bool = False
) -> None:
    if (kind := Path(path).suffix.lower()) not in (".gif", ".html", ".htm"):
        raise SpacetimeError(f"an animation is a .gif or an .html file, and not {path}")
    if not isinstance(model, Automaton):
        raise SpacetimeError(
            f"only an automaton has ticks, and {model.training.learner} makes none"
        )
    encoding, signature = model.substrate.encoding, model.signature
    if encoding and len(encoding.shape(problem.sizes)) > 2:
        raise SpacetimeError(f"{encoding.name} has 3 axes, and only 1 or 2 can be animated")
    prepare_output(path, ANIMATION if kind == ".gif" else PAGE, force=force)
    rule = model.net if model.rule is None or (net and model.weights) else model.rule
    layers = record_history(model.substrate, rule, problem)
    if not layers:
        raise SpacetimeError("this problem has no cell to show")
    count, (answer,) = len(layers[0].values), model.answers([problem], net=net)
    ticks = np.unique(np.linspace(0, count - 1, _FRAMES).round().astype(int)).tolist()
    caption = f"{signature.describe(signature.inputs, problem.inputs)} gives "
    caption += signature.describe(signature.outputs, answer)

    shown = _liveliest(layers, {array.name for array in signature.arrays})
    if len(shown) < len(layers):
        caption += f" ({len(shown)} of {len(layers)} arrays are shown)"
    if layers[0].values.ndim == 2:
        caption += ". Time runs down"
    names = [layer.array.name for layer in shown]
    films = [list(_film(layer, ticks)) for layer in shown]
    delay = int(np.clip(6000 // len(ticks), 60, 400))
    if kind == ".gif":
        write_file(path, _gif(caption, names, films, ticks, delay))
        return
    pictures: dict[str, int] = {}
    frames = [[pictures.setdefault(_text(i), len(pictures)) for i in film] for film in films]
    values = {"caption": caption, "names": names, "ticks": ticks, "delay": delay, "frames": frames}
    title = f"{model.origin.name} on {model.substrate.encoding_name}"
    write_file(path, page(title, "run", pictures=list(pictures), **values))


def _liveliest(layers: list[Layer], first: set[str]) -> list[Layer]:
    """Return the layers to show: those named `first`, and then those that change most."""

    def rank(number: int) -> tuple[bool, int]:
        layer = layers[number]
        return layer.array.name not in first, -int(np.diff(layer.values, axis=0).astype(bool).sum())

    return [layers[number] for number in sorted(sorted(range(len(layers)), key=rank)[:_PANELS])]


def _film(layer: Layer, ticks: list[int]) -> Iterator[Image.Image]:
    """Yield the layer's picture at each tick. On one axis, time runs down the picture."""
    values, alphabet = layer.values, layer.array.alphabet
    # Code 0 is an empty place, and 1 a value that is not yet in the alphabet.
    codes = np.where(alphabet.holds(values), alphabet.codes(values.clip(-(1 << 20))) + 2, 1)
    codes[values == NOTHING] = 0
    shape = (len(values), values.shape[1]) if values.ndim == 2 else values.shape[1:]
    side = min(max((2 * _SIDE if min(shape) * 3 < shape[1] else _SIDE) // max(*shape, 1), 1), 30)
    used, ranks = np.unique(codes, return_inverse=True)
    names = ["", "", *spelling(layer.array)]
    tiles = np.stack(
        [_tile(names[code], code, len(alphabet), side) for code in [*used.tolist(), 0]]
    )
    for tick in ticks:
        grid: Ints = ranks[tick]
        if values.ndim == 2:
            grid = np.where(np.arange(len(values))[:, None] <= tick, ranks, -1)
        yield Image.fromarray(tiles[grid].swapaxes(1, 2).reshape(shape[0] * side, -1, 3))


def _tile(name: str, code: int, count: int, side: int) -> Ints:
    depth = 0.06 + 0.84 * max(code - 2, 0) / max(count - 1, 1)
    colour = matplotlib.colormaps["YlGnBu"](depth, bytes=True)[:3] if code else (244, 245, 247)
    tile, gap = Image.new("RGB", (side, side), "white"), int(side > 5)
    draw = ImageDraw.Draw(tile)
    draw.rectangle((0, 0, side - 1 - gap, side - 1 - gap), tuple(map(int, colour)))
    if side >= _LEGIBLE:
        font = ImageFont.truetype(_FONT, side * (0.7 if len(name) < 2 else 0.45))
        middle, ink = (side - gap) / 2, "white" if depth > 0.5 else "#1c2430"
        draw.text((middle, middle), printable(name)[:3].replace("\n", " "), ink, font, "mm")
    return np.asarray(tile)


def _text(image: Image.Image) -> str:
    image.save(buffer := io.BytesIO(), "png")
    return base64.b64encode(buffer.getvalue()).decode()


def _gif(
    caption: str, names: list[str], films: list[list[Image.Image]], ticks: list[int], delay: int
) -> bytes:
    width, height = (length + gap for length, gap in zip(films[0][0].size, (14, 30), strict=True))
    columns = math.ceil(len(films) / math.ceil(len(films) / max(1000 // width, 1)))
    font, frames = ImageFont.truetype(_FONT, 14), []
    caption = printable(caption).replace("\n", " ")
    across = max(columns * width, min(int(font.getlength(caption)) + 14, 1000), 140) + 14
    for number, tick in enumerate(ticks):
        frame = Image.new("RGB", (across, math.ceil(len(films) / columns) * height + 56), "white")
        draw = ImageDraw.Draw(frame)
        draw.text((14, 6), caption, "black", font)
        draw.text((14, 25), f"tick {tick} of {ticks[-1]}", "#555555", font)
        for k, (name, film) in enumerate(zip(names, films, strict=True)):
            left, top = 14 + k % columns * width, 52 + k // columns * height
            draw.text((left, top), shorten(printable(name), 24).replace("\n", " "), "black", font)
            frame.paste(film[number], (left, top + 20))
        frames.append(frame)
    how = {"append_images": frames[1:], "duration": [delay] * (len(frames) - 1) + [2500], "loop": 0}
    frames[0].save(buffer := io.BytesIO(), "gif", save_all=True, comment=MARK, **how)
    return buffer.getvalue()
