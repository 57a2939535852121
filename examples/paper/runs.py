"""Keep each finished run in a file of its own."""

import hashlib
import json
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context


def path_of(given, run, arguments):
    name = hashlib.sha256(repr((run.__name__, arguments)).encode()).hexdigest()[:16]
    return given.out / "runs" / f"{name}.json"


def make(given, run, arguments):
    start, path = time.process_time(), path_of(given, run, arguments)
    result = run(*arguments, given.device) | {"seconds": time.process_time() - start}
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_suffix(".draft")).write_text(json.dumps(result))
    draft.replace(path)


def kept(given, run, *arguments, seeds):
    """Return `run(*arguments, seed, device)` for each seed, and make only those that are new."""
    jobs = [(*arguments, seed) for seed in range(seeds)]
    new = [job for job in jobs if not path_of(given, run, job).exists()]
    # CUDA does not survive a fork.
    with ProcessPoolExecutor(given.workers, get_context("spawn")) as pool:
        is_shared = len(new) > 1 and given.workers != 1
        list((pool.map if is_shared else map)(partial(make, given, run), new))
    return [json.loads(path_of(given, run, job).read_text()) for job in jobs]


def is_chosen(given, label):
    return any(word in label for word in given.only)


def spread(shares):
    low, high = (f"{100 * share:.3g}" for share in (min(shares), max(shares)))
    return f"{low}%" if low == high else f"{low} to {high}%"
