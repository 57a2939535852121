"""Is a motif a subsequence of a strand of DNA? A table over two sizes, with a one-bit answer."""

from spacetime import Array, Task, symbols, where
from spacetime.encodings.outer_product import outer_product
from spacetime.encodings.sequence import sequence

n, m, i, j = symbols("n m i j")
motif, strand = Array("motif", "ACGT", n), Array("strand", "ACGT", m)
fits, found = Array("fits", 2, n, m), Array("found", 2, 1)

fits[i, j] = where(motif[i] == strand[j], (i == 0) | fits[i - 1, j - 1], fits[i, j - 1])
found[0] = (n == 0) | fits[n - 1, m - 1]


def solve(motif: list[int], strand: list[int]) -> bool:
    rest = iter(strand)
    return all(base in rest for base in motif)


grid = outer_product(motif, strand, found[0].at(n - 1, m - 1), working=[fits])
task = Task(
    [motif, strand],
    [found],
    solve,
    encodings=[sequence([motif, strand], [found]), grid],
    hard=lambda n, m: [("A" * n, "A" * m)],
    show="verdict",
)
