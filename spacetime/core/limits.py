"""Every stated limit. The reference manual lists them."""

from spacetime.core.errors import TooLargeError

AXES = 3
VALUES = 1 << 16
EXPRESSION_DEPTH = 150
EXPRESSION_NODES = 100_000
MAGNITUDE = 1 << 62
SYMBOLS = 1 << 24
ELEMENTS = 1 << 25
WINDOWS = 1 << 22
CLOSURE_VALUES = 1 << 24
ANALYSED_SYMBOLS = 4096
MEMORY = 8 << 30
GRAMMAR_TEXT = 100_000
GRAMMAR_RULES = 500
GRAMMAR_SYMBOLS = 2000
NORMAL_RULES = 5000
CHART_REGISTERS = 1500
STATES = 1024
LEVEL_STATES = 1000
PUSHDOWN_STATES = 200
TRELLIS_ENTRIES = 250_000
PARAMETERS = 1 << 29
CHAIN_TOKENS = 4096
TRAINED_SYMBOLS = 1024
PICTURED = 1 << 23
PLAYED_ELEMENTS = 1 << 20
PLAYED_UPDATES = 1 << 26
PLAYED_MAGNITUDE = 1 << 52
EXAMPLES = 20_000_000
UNPACKED = 1 << 30
RUNS = 10_000
INSPECTED_SYMBOLS = 256
MASKED_TOKENS = 8192
MASKED_READS = 4913
DECODED = 1 << 22
OFFSETS = 1 << 20
NODES = 1 << 25
EDGES = 1 << 27
EVALUATED_ELEMENTS = 1 << 40
CALL_SECONDS = 10.0
PROOF_SECONDS = 20.0


def require(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        shown = f"{amount:,}" if amount < MAGNITUDE else f"about 2**{amount.bit_length()}"
        raise TooLargeError(f"too many {what}: {shown}, and the limit is {limit:,}")
