"""Functions in which information flows both ways. `--set values=3` suits those with marks."""

import numpy as np
from scipy import ndimage

Picture = list[list[int]]


def subtract(a: int, b: int) -> int:
    return max(a - b, 0)


def fill_holes(picture: Picture) -> Picture:
    return ndimage.binary_fill_holes(picture).astype(int).tolist()


def reachable(picture: Picture, values: int = 3) -> Picture:
    """Which cells a source (2) reaches through free ones (1)."""
    parts, _ = ndimage.label(np.array(picture) > 0)
    return np.isin(parts, parts[np.array(picture) == 2]).astype(int).tolist()


def distance_mod_3(picture: Picture) -> Picture:
    """The steps to the nearest mark, and 0 if there is none."""
    steps = ndimage.distance_transform_cdt(np.array(picture) == 0, metric="taxicab")
    return (steps.clip(0) % 3).tolist()


def nearest_mark(line: list[int], values: int = 3) -> list[int]:
    """The colour of the nearest mark. A tie goes to the left."""
    marks = [k for k, colour in enumerate(line) if colour] or [0]
    return [line[min(marks, key=lambda mark: abs(mark - k))] for k in range(len(line))]


def sort(line: list[int], values: int = 2) -> list[int]:
    return sorted(line)
