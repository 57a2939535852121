"""Twenty textbook exercises on folds, written before the formula search and never tuned on."""

import itertools
import math


def total(xs: list[int], values: str = "all") -> int:
    return sum(xs)


def value_range(xs: list[int], values: str = "all") -> int:
    return max(xs) - min(xs)


def second_largest(xs: list[int], values: str = "all") -> int:
    return sorted(xs)[-2]


def count_of_largest(xs: list[int], values: str = "all") -> int:
    return xs.count(max(xs))


def count_ascents(xs: list[int], values: str = "all") -> int:
    return sum(a < b for a, b in itertools.pairwise(xs))


def is_sorted(xs: list[int], values: str = "all") -> bool:
    return xs == sorted(xs)


def alternating_sum(xs: list[int], values: str = "all") -> int:
    return sum(xs[::2]) - sum(xs[1::2])


def largest_prefix_sum(xs: list[int], values: str = "all") -> int:
    return max(sum(xs[:k]) for k in range(len(xs) + 1))


def best_trade(prices: list[int], values: str = "natural") -> int:
    """The most that buying once and selling later can gain."""
    return max([0] + [sell - buy for buy, sell in itertools.combinations(prices, 2)])


def house_robber(xs: list[int], values: str = "natural") -> int:
    """The largest sum of items of which no two are neighbours."""
    best = [0, 0]
    for x in xs:
        best.append(max(best[-1], best[-2] + x))
    return best[-1]


def longest_ascent(xs: list[int], values: str = "all") -> int:
    """The length of the longest span in which each item is larger than the one before."""
    cuts = [0, *(k for k in range(1, len(xs)) if xs[k] <= xs[k - 1]), len(xs)]
    return max(end - start for start, end in itertools.pairwise(cuts))


def total_variation(xs: list[int], values: str = "all") -> int:
    return sum(abs(a - b) for a, b in itertools.pairwise(xs))


def is_balanced(word: str, symbols: str = "()") -> bool:
    while "()" in word:
        word = word.replace("()", "")
    return not word


def count_ab_subsequences(word: str, symbols: str = "abc") -> int:
    return sum(word[:k].count("a") for k, letter in enumerate(word) if letter == "b")


def count_words(text: str, symbols: str = "ab_") -> int:
    return len([word for word in text.split("_") if word])


def manhattan_distance(xs: list[int], ys: list[int], values: str = "all") -> int:
    return sum(abs(x - y) for x, y in zip(xs, ys, strict=True))


def leaders(xs: list[int], values: str = "all") -> list[int]:
    """Whether each item is larger than all that follow it."""
    return [int(x > max(xs[k + 1 :], default=-math.inf)) for k, x in enumerate(xs)]


def sum_of_the_others(xs: list[int], values: str = "all") -> list[int]:
    return [sum(xs) - x for x in xs]


def trapped_water(heights: list[int], values: str = "natural") -> list[int]:
    return [min(max(heights[: k + 1]), max(heights[k:])) - h for k, h in enumerate(heights)]


def run_lengths(word: str, symbols: str = "abc") -> list[int]:
    """The length of the run of equal letters in which each letter lies."""
    runs = [len(list(run)) for _, run in itertools.groupby(word)]
    return [length for length in runs for _ in range(length)]
