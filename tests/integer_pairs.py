"""Pairs of programs on integers that give the same answers in different ways."""

import runpy
from math import inf
from pathlib import Path

from spacetime import Array, lookup, maximum, minimum, where

_SHARED = runpy.run_path(str(Path(__file__).parents[1] / "examples/benchmarks/_recurrences.py"))
REFERENCES, NATURAL, single, each = (_SHARED[k] for k in ("TASKS", "NATURAL", "single", "each"))
n, m, i, j = (_SHARED[name] for name in "nmij")
PAIRS = {}


def against(name):
    def register(define):
        PAIRS[define.__name__] = define().program, REFERENCES[name].program

    return register


def line(*names):
    return [Array(name, int, n) for name in names]


@against("majority")
def lead():
    bits, (h,) = Array("bits", 2, n), line("h")
    h[i] = where(bits[i], h[i - 1] + 1, h[i - 1] - 1)
    return single([bits], h[n - 1] > 0, 2)


@against("running_majority")
def lead_by_table():
    bits, (h,) = Array("bits", 2, n), line("h")
    h[i] = h[i - 1] + lookup([-3, 3], bits[i])
    return each([bits], h[i] // 2 > 0, 2)


@against("largest_span")
def kadane():
    xs, h, r = line("xs", "h", "r")
    h[i] = maximum(xs[i], xs[i] + h[i - 1])
    r[i] = maximum(r[i - 1], h[i])
    return single([xs], r[n - 1])


@against("largest_span")
def kadane_backwards():
    xs, h, r = line("xs", "h", "r")
    h[i] = maximum(0, xs[i] + h[i + 1])
    r[i] = maximum(r[i + 1], h[i])
    return single([xs], r[0])


@against("total")
def total_backwards():
    xs, t = line("xs", "t")
    t[i] = t[i + 1] + xs[i]
    return single([xs], t[0])


@against("total")
def total_of_the_reverse():
    xs, t = line("xs", "t")
    t[i] = t[i - 1] + xs[n - 1 - i]
    return single([xs], t[n - 1])


@against("alternating_sum")
def horner():
    xs, t = line("xs", "t")
    t[i] = xs[i] - t[i + 1]
    return single([xs], t[0])


@against("alternating_sum")
def alternating_by_a_bit():
    (xs, t), odd = line("xs", "t"), Array("odd", 2, n)
    odd[i] = 1 - odd[i - 1]
    t[i] = t[i - 1] + xs[i] * (2 * odd[i] - 1)
    return single([xs], t[n - 1])


@against("largest_prefix_sum")
def prefix_backwards():
    xs, t = line("xs", "t")
    t[i] = maximum(0, xs[i] + t[i + 1])
    return single([xs], t[0])


@against("house_robber")
def robber_by_gains():
    xs, (h, r) = Array("xs", NATURAL, n), line("h", "r")
    h[i] = minimum(xs[i], xs[i] - h[i - 1])
    r[i] = maximum(r[i - 1], r[i - 1] + h[i])
    return single([xs], r[n - 1])


@against("house_robber")
def robber_two_back():
    xs, (r,) = Array("xs", NATURAL, n), line("r")
    r[i] = maximum(r[i - 1], r[i - 2] + xs[i])
    return single([xs], r[n - 1])


@against("longest_run")
def run_by_slack():
    word, (slack, r) = Array("word", "abc", n), line("slack", "r")
    is_same = (i > 0) & (word[i] == word[i - 1])
    slack[i] = maximum(where(is_same, slack[i - 1], r[i - 1]) - 1, 0)
    r[i] = r[i - 1] + ((i == 0) | (is_same & (slack[i - 1] == 0)))
    return single([word], r[n - 1])


@against("argmax")
def argmax_by_age():
    xs, top, age = line("xs", "top", "age")
    top[i] = where(i == 0, xs[i], maximum(top[i - 1], xs[i]))
    age[i] = where((i == 0) | (top[i] != top[i - 1]), 0, age[i - 1] + 1)
    return single([xs], where(n == 0, 0, n - 1 - age[n - 1]))


@against("distance_to_a_one")
def two_sweeps():
    bits, (left, both) = Array("bits", 2, n), line("left", "both")
    left[i] = where(bits[i], 0, where(i == 0, inf, left[i - 1] + 1))
    both[i] = minimum(left[i], where(i == n - 1, inf, both[i + 1] + 1))
    return each([bits], both[i])


@against("histogram")
def counts_on_both_sides():
    word, totals = Array("word", "abc", n), []
    for letter in "abc":
        before, after = line(f"{letter} before", f"{letter} after")
        before[i] = before[i - 1] + (word[i] == letter)
        after[i] = after[i + 1] + (word[i] == letter)
        totals.append((word[i] == letter) * (before[i] + after[i + 1]))
    return each([word], sum(totals))


@against("mode")
def mode_by_leads():
    word, (p, q) = Array("word", "abc", n), line("p", "q")
    p[i] = p[i - 1] + lookup([-1, 1, 0], word[i])
    q[i] = q[i - 1] + lookup([-1, 0, 1], word[i])
    leader = where(q[n - 1] > maximum(p[n - 1], 0), 2, p[n - 1] > 0)
    return single([word], leader, "abc")


@against("is_balanced")
def depth_or_inf():
    word, (depth,) = Array("word", "()", n), line("depth")
    closed = where(depth[i - 1] == 0, inf, depth[i - 1] - 1)
    depth[i] = where(word[i] == "(", depth[i - 1] + 1, closed)
    return single([word], depth[n - 1] == 0, 2)


@against("best_trade")
def trade_by_differences():
    prices, (h, r) = Array("prices", NATURAL, n), line("h", "r")
    h[i] = where(i == 0, 0, maximum(0, h[i - 1] + prices[i] - prices[i - 1]))
    r[i] = maximum(r[i - 1], h[i])
    return single([prices], r[n - 1])


@against("second_largest")
def second_by_median():
    xs, top, second = line("xs", "top", "second")
    top[i] = where(i == 0, xs[i], maximum(top[i - 1], xs[i]))
    second[i] = where(i == 0, -inf, maximum(second[i - 1], minimum(xs[i], top[i - 1])))
    return single([xs], where(n == 0, -inf, second[n - 1]))


@against("run_lengths")
def run_on_both_sides():
    word, (left, right) = Array("word", "abc", n), line("left", "right")
    left[i] = where((i > 0) & (word[i] == word[i - 1]), left[i - 1] + 1, 0)
    right[i] = where((i < n - 1) & (word[i] == word[i + 1]), right[i + 1] + 1, 0)
    return each([word], left[i] + right[i] + 1)


@against("edit_distance")
def no_empty_row():
    a, b, t = Array("a", "acgt", n), Array("b", "acgt", m), Array("t", int, n, m)
    diagonal = where(i == 0, j, where(j == 0, i, t[i - 1, j - 1]))
    up, left = where(i == 0, j + 1, t[i - 1, j]), where(j == 0, i + 1, t[i, j - 1])
    t[i, j] = 1 + minimum(diagonal - (a[i] == b[j]), up, left)
    return single([a, b], where((n == 0) | (m == 0), n + m, t[n - 1, m - 1]))


@against("shortest_supersequence")
def by_common_subsequence():
    a, b, t = Array("a", "abc", n), Array("b", "abc", m), Array("t", int, m, n)
    t[j, i] = maximum(t[j - 1, i - 1] + (a[i] == b[j]), t[j - 1, i], t[j, i - 1])
    return single([a, b], n + m - t[m - 1, n - 1])


@against("cheapest_path")
def edges_apart():
    costs, t = Array("costs", NATURAL, n, m), Array("t", int, n, m)
    up, left = t[i - 1, j], t[i, j - 1]
    t[i, j] = costs[i, j] + where((i == 0) | (j == 0), up + left, minimum(up, left))
    return single([costs], t[n - 1, m - 1])


@against("longest_palindrome_within")
def by_width():
    word, t = Array("word", "abc", n), Array("t", int, n, n)
    both = t[i + 1, j - 2] + 2 * (word[i] == word[i + j])
    t[i, j] = where(i + j >= n, 0, where(j == 0, 1, maximum(both, t[i, j - 1], t[i + 1, j - 1])))
    return single([word], t[0, n - 1])
