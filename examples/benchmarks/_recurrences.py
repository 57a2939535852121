"""Textbook recurrences for the example functions, written without sight of any learned rule.

`TASKS` has a task for each, under the function's name.
"""

from math import inf

from spacetime import Alphabet, Array, Task, maximum, minimum, symbols, where

n, m, i, j, k = symbols("n m i j k")
NATURAL = Alphabet.integers(0)
TASKS = {}


def reference(define):
    TASKS[define.__name__] = define()


def single(inputs, value, values=int):
    result = Array("result", values, 1)
    result[0] = value
    return Task(inputs, [result], None, show="verdict" if values == 2 else "symbols")


def each(inputs, value, values=int):
    result = Array("result", values, n)
    result[i] = value
    return Task(inputs, [result], None)


def prefixes(name, start, step):
    """Return a table whose element i is about the first i items. `step` takes the one before."""
    table = Array(name, int, n + 1)
    table[i] = where(i == 0, start, step(table[i - 1]))
    return table


def suffixes(name, start, step):
    """Return a table whose element i is about the items from i on. `step` takes the one after."""
    table = Array(name, int, n + 1)
    table[i] = where(i == n, start, step(table[i + 1]))
    return table


def letter_counts(word):
    count = Array("count", int, n, 3)
    count[i, k] = count[i - 1, k] + (word[i] == k)
    return count


def runs(name, continues):
    """Return the length of the run that ends at each item, and the longest so far."""
    run, best = Array(name, int, n), Array("best", int, n)
    run[i] = where((i > 0) & continues, run[i - 1] + 1, 1)
    best[i] = maximum(best[i - 1], run[i])
    return run, best


@reference
def majority():
    bits = Array("bits", 2, n)
    ones = prefixes("ones", 0, lambda ones: ones + bits[i - 1])
    return single([bits], 2 * ones[n] > n, 2)


@reference
def running_majority():
    bits, ones = Array("bits", 2, n), Array("ones", int, n)
    ones[i] = ones[i - 1] + bits[i]
    return each([bits], 2 * ones[i] > i + 1, 2)


@reference
def anbncn():
    word, descends = Array("word", "abc", n), Array("descends", 2, n)
    descends[i] = descends[i - 1] | (word[i] < word[i - 1])
    count = letter_counts(word)
    a, b, c = (count[n - 1, letter] for letter in range(3))
    return single([word], ~descends[n - 1] & (a == b) & (b == c), 2)


@reference
def mode():
    count = letter_counts(word := Array("word", "abc", n))
    a, b, c = (count[n - 1, letter] for letter in range(3))
    return single([word], where((a >= b) & (a >= c), "a", where(b >= c, "b", "c")), "abc")


@reference
def histogram():
    count = letter_counts(word := Array("word", "abc", n))
    a, b, c = (count[n - 1, letter] for letter in range(3))
    return each([word], where(word[i] == "a", a, where(word[i] == "b", b, c)))


@reference
def longest_run():
    word = Array("word", "abc", n)
    return single([word], runs("run", word[i] == word[i - 1])[1][n - 1])


@reference
def largest_span():
    xs = Array("xs", int, n)
    total = prefixes("total", 0, lambda total: total + xs[i - 1])
    least = prefixes("least", 0, lambda least: minimum(least, total[i]))
    return single([xs], prefixes("best", 0, lambda best: maximum(best, total[i] - least[i]))[n])


@reference
def argmax():
    xs = Array("xs", int, n)
    top = prefixes("top", -inf, lambda top: maximum(top, xs[i - 1]))
    place = prefixes("place", 0, lambda place: where(xs[i - 1] > top[i - 1], i - 1, place))
    return single([xs], place[n])


@reference
def distance_to_a_one():
    bits = Array("bits", 2, n)
    last = prefixes("last", -inf, lambda last: where(bits[i - 1], i - 1, last))
    first = suffixes("first", inf, lambda first: where(bits[i], i, first))
    return each([bits], minimum(i - last[i + 1], first[i] - i))


@reference
def total():
    xs = Array("xs", int, n)
    return single([xs], prefixes("total", 0, lambda total: total + xs[i - 1])[n])


@reference
def value_range():
    xs = Array("xs", int, n)
    top = prefixes("top", -inf, lambda top: maximum(top, xs[i - 1]))
    bottom = prefixes("bottom", inf, lambda bottom: minimum(bottom, xs[i - 1]))
    return single([xs], top[n] - bottom[n])


@reference
def second_largest():
    xs = Array("xs", int, n)
    x = xs[i - 1]
    top = prefixes("top", -inf, lambda top: maximum(top, x))
    second = prefixes("second", -inf, lambda s: where(x > top[i - 1], top[i - 1], maximum(s, x)))
    return single([xs], second[n])


@reference
def count_of_largest():
    xs = Array("xs", int, n)
    x = xs[i - 1]
    top = prefixes("top", -inf, lambda top: maximum(top, x))
    count = prefixes("count", 0, lambda c: where(x > top[i - 1], 1, c + (x == top[i - 1])))
    return single([xs], count[n])


@reference
def count_ascents():
    xs, count = Array("xs", int, n), Array("count", int, n - 1)
    count[i] = count[i - 1] + (xs[i] < xs[i + 1])
    return single([xs], count[n - 2])


@reference
def is_sorted():
    xs, ordered = Array("xs", int, n), Array("ordered", 2, n)
    ordered[i] = (i == 0) | (ordered[i - 1] & (xs[i - 1] <= xs[i]))
    return single([xs], (n == 0) | ordered[n - 1], 2)


@reference
def alternating_sum():
    xs, total = Array("xs", int, n), Array("total", int, n)
    total[i] = total[i - 1] + where(i % 2 == 0, xs[i], -xs[i])
    return single([xs], total[n - 1])


@reference
def largest_prefix_sum():
    xs = Array("xs", int, n)
    total = prefixes("total", 0, lambda total: total + xs[i - 1])
    return single([xs], prefixes("best", 0, lambda best: maximum(best, total[i]))[n])


@reference
def best_trade():
    prices = Array("prices", NATURAL, n)
    low = prefixes("low", inf, lambda low: minimum(low, prices[i - 1]))
    return single([prices], prefixes("gain", 0, lambda g: maximum(g, prices[i - 1] - low[i]))[n])


@reference
def house_robber():
    xs, taken, left = Array("xs", NATURAL, n), Array("taken", int, n), Array("left", int, n)
    taken[i] = left[i - 1] + xs[i]
    left[i] = maximum(left[i - 1], taken[i - 1])
    return single([xs], maximum(taken[n - 1], left[n - 1]))


@reference
def longest_ascent():
    xs = Array("xs", int, n)
    return single([xs], runs("run", xs[i] > xs[i - 1])[1][n - 1])


@reference
def total_variation():
    xs, total = Array("xs", int, n), Array("total", int, n)
    total[i] = where(i == 0, 0, total[i - 1] + abs(xs[i] - xs[i - 1]))
    return single([xs], total[n - 1])


@reference
def is_balanced():
    word = Array("word", "()", n)
    depth = prefixes("depth", 0, lambda depth: depth + where(word[i - 1] == "(", 1, -1))
    lowest = prefixes("lowest", 0, lambda lowest: minimum(lowest, depth[i]))
    return single([word], (depth[n] == 0) & (lowest[n] == 0), 2)


@reference
def count_ab_subsequences():
    word = Array("word", "abc", n)
    starts = prefixes("starts", 0, lambda starts: starts + (word[i - 1] == "a"))
    pairs = prefixes("pairs", 0, lambda pairs: pairs + where(word[i - 1] == "b", starts[i], 0))
    return single([word], pairs[n])


@reference
def count_words():
    text, count = Array("text", "ab_", n), Array("count", int, n)
    count[i] = count[i - 1] + ((text[i] != "_") & ((i == 0) | (text[i - 1] == "_")))
    return single([text], count[n - 1])


@reference
def manhattan_distance():
    xs, ys = Array("xs", int, n), Array("ys", int, n)
    return single([xs, ys], prefixes("total", 0, lambda t: t + abs(xs[i - 1] - ys[i - 1]))[n])


@reference
def leaders():
    xs = Array("xs", int, n)
    top = suffixes("top", -inf, lambda top: maximum(top, xs[i]))
    return each([xs], xs[i] > top[i + 1], 2)


@reference
def sum_of_the_others():
    xs = Array("xs", int, n)
    return each([xs], prefixes("total", 0, lambda total: total + xs[i - 1])[n] - xs[i])


@reference
def trapped_water():
    heights = Array("heights", NATURAL, n)
    left = prefixes("left", 0, lambda left: maximum(left, heights[i - 1]))
    right = suffixes("right", 0, lambda right: maximum(right, heights[i]))
    return each([heights], maximum(minimum(left[i], right[i + 1]) - heights[i], 0))


@reference
def run_lengths():
    word, length = Array("word", "abc", n), Array("length", int, n)
    run, _ = runs("run", word[i] == word[i - 1])
    length[i] = where((i < n - 1) & (word[i] == word[i + 1]), length[i + 1], run[i])
    return each([word], length[i])


def two_words(letters, first_row, first_column, step):
    """Return the task whose table has an empty row and column. `step` takes what a cell reads."""
    a, b, t = Array("a", letters, n), Array("b", letters, m), Array("t", int, n + 1, m + 1)
    inner = step(a[i - 1] == b[j - 1], t[i - 1, j - 1], t[i - 1, j], t[i, j - 1])
    t[i, j] = where(i == 0, first_row, where(j == 0, first_column, inner))
    return single([a, b], t[n, m])


@reference
def edit_distance():
    def step(same, diagonal, up, left):
        return where(same, diagonal, 1 + minimum(diagonal, up, left))

    return two_words("acgt", j, i, step)


@reference
def shortest_supersequence():
    def step(same, diagonal, up, left):
        return 1 + where(same, diagonal, minimum(up, left))

    return two_words("abc", j, i, step)


@reference
def global_alignment():
    def step(same, diagonal, up, left):
        return maximum(diagonal + where(same, 1, -1), up - 2, left - 2)

    return two_words("acgt", -2 * j, -2 * i, step)


@reference
def longest_palindrome_within():
    word, t = Array("word", "abc", n), Array("t", int, n, n)
    longer = where(word[i] == word[j], t[i + 1, j - 1] + 2, maximum(t[i + 1, j], t[i, j - 1]))
    t[i, j] = where(i > j, 0, where(i == j, 1, longer))
    return single([word], t[0, n - 1])


@reference
def cheapest_path():
    costs, t = Array("costs", NATURAL, n, m), Array("t", int, n, m)
    before = minimum(where(i == 0, inf, t[i - 1, j]), where(j == 0, inf, t[i, j - 1]))
    t[i, j] = costs[i, j] + where((i == 0) & (j == 0), 0, before)
    return single([costs], t[n - 1, m - 1])
