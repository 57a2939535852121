"""One table of inputs, through `run` and through the page."""

import pytest
from playing import ANSWERS, page_of

import spacetime
from spacetime import Alphabet, Array, Box, Layout, Task, symbols

WORDS = [
    *("312", "3 1 2", "3,1,2", "3;1;2", "3\t1\t2", "3, 1, 2", "3,1,2,", "3,,2", " 312 ", "3  1"),
    *("12 5 33 7", "12,5", "3 12", "'312'", '"3 1 2"', '"3","1"', "3\u00a01", "", " ", ",", "3|1"),
    *("+12", "12.0", "12.5", "-3", "007", "1e3", "1,000", "1 000", "0x1f", "1F", "\u0663", "3/1"),
    *("inf", "-inf,2", "3.0,+4", "\u22123", "the cat", "thecat", "the,cat", "the  cat ", "The"),
]
GRIDS = ["10/01", "1 0/0 1", "1,0/0,1", "10/0", "10/01/", "1", "10 / 01", "12,3/4,5", "1 0"]
KINDS = {
    "digits": (10, "symbols"),
    "a number": (10, "number"),
    "hexadecimal": (16, "number"),
    "a list": (40, "symbols"),
    "signed values": (range(-5, 6), "symbols"),
    "integers": (int, "symbols"),
    "naturals": (Alphabet.integers(0), "symbols"),
    "words": (["the", "cat"], "symbols"),
    "with a space": ("123 ", "symbols"),
    "with a comma": ("123,", "symbols"),
    "a word to judge": (10, "verdict"),
}


def copying(values, show, axes):
    sizes, index = [symbols(name) for name in "nm"[:axes]], [symbols(k) for k in "ij"[:axes]]
    x = Array("x", values, *sizes)
    if show == "verdict":
        y = Array("y", 2, 1)
        y[0] = x[1] % 2
        places = y[0].at(0), x[*index].at(*index)
    else:
        y = Array("y", values, *sizes)
        y[*index] = x[*index]
        places = y[*index].at(*index), x[*index].at(*index)
    box = Box(*(size + 1 for size in sizes))
    return Task([x], [y], None, encodings=[Layout("own", box, *places)], show=show)


@pytest.mark.parametrize(
    ("values", "show", "axes"),
    [*((*kind, 1) for kind in KINDS.values()), (2, "symbols", 2), (40, "symbols", 2)],
    ids=[*KINDS, "a picture", "a picture of lists"],
)
def test_the_page_reads_an_input_as_run_does(values, show, axes, cli, visit, tmp_path):
    model = spacetime.train(copying(values, show, axes), learner="exact", out="m")
    texts, expected = WORDS if axes == 1 else GRIDS, {}
    for text in texts:
        result = cli("run", "m", "--engine", "unrolled", "--", text)
        expected[text] = None if result.code else result.out.removesuffix("\n")
    page = page_of(model, visit, tmp_path, next(text for text in texts if expected[text]))
    found = page.evaluate(ANSWERS, [[text] for text in texts])
    assert dict(zip(texts, found, strict=True)) == expected
    assert None in found
