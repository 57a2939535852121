"""Keep each finished run in a file of its own."""

import hashlib
import json
import time


def kept(given, run, *arguments):
    """Return `run(*arguments, device)` with its `seconds`, from its file if it has been made."""
    name = hashlib.sha256(repr((run.__name__, arguments)).encode()).hexdigest()[:16]
    path = given.out / "runs" / f"{name}.json"
    if not path.exists():
        start = time.process_time()
        result = run(*arguments, given.device) | {"seconds": time.process_time() - start}
        path.parent.mkdir(parents=True, exist_ok=True)
        (draft := path.with_suffix(".draft")).write_text(json.dumps(result))
        draft.replace(path)
    return json.loads(path.read_text())


def is_chosen(given, label):
    return any(word in label for word in given.only)


def spread(shares):
    low, high = (f"{100 * share:.3g}" for share in (min(shares), max(shares)))
    return f"{low}%" if low == high else f"{low} to {high}%"
