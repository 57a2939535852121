"""Edits to a certificate, of its values and of its structure. Each changes `data` in place.

Most structural edits mend the fields around them, as a forger would, so that they reach the
checker's reasoning and do not all stop at its schema.
"""

import copy
import re

RANGES = [[0, 0, 1], [3, 1, 1], [0, -7, -1], [0, -2, -1], [-2, 3, 1], [-3, 0, 1], [0, 2, 0]]
RANGES += [[1, 2, 1], [0, 1, 1], [0, 2, 1], [0, 3, 1], [0, 12, 1], [0, 6, 2], [2, -1, -1]]
ODD_VALUES = [None, True, 1.5, "", "n", [], {}, [[]], -1, 2**70, "1e9", {"table": []}]
PROSE = "all a and b, result == a * b. In particular for n"


def places(node):
    """Yield the container and the key of everything in it, at any depth."""
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def leaves(node):
    return [(own, key) for own, key in places(node) if not isinstance(own[key], dict | list)]


def some_place(data, rng, kind=object):
    """Choose a field first, so that the tables do not take every turn."""
    fields = [
        [(own, key) for own, key in [(data, name), *below] if isinstance(own[key], kind)]
        for name, field in data.items()
        for below in [places(field) if isinstance(field, dict | list) else []]
    ]
    return rng.choice(rng.choice([found for found in fields if found]))


def steps(data):
    return data["registers"] + data["outputs"]


def add_term(data, name):
    left, right = data["claim"].split(" == ")
    data["claim"] = f"{left} == " + re.sub(r"^\(?", rf"\g<0>{name} + ", right)


def change_integer(data, rng):
    node, key = some_place(data, rng, int)
    old = node[key]
    node[key] = not old if isinstance(old, bool) else old + rng.choice([-2, -1, 1, 2])


def change_text(data, rng):
    node, key = some_place(data, rng, str)
    texts = {own[k] for own, k in leaves(data) if isinstance(own[k], str)}
    node[key] = rng.choice(sorted({*texts, "1", "-", "**", "<<", ">>"} - {node[key]}))


def change_type(data, rng):
    node, key = some_place(data, rng)
    node[key] = copy.deepcopy(rng.choice(ODD_VALUES))


def change_statement(data, rng):
    if "claim" in data:
        ways = [(" ==", " + 1 =="), (r"\ba\b", "2 * a"), (r"\ba\b", "0"), (r"\d+", "2")]
        ways += [(r"\d+", "4"), (r"\bn\b", "n + 1"), ("%", "//"), (r"\+", "-"), (r"\bb\b", "a")]
        data["claim"] = re.sub(*rng.choice(ways), data["claim"], count=1)
    elif "pattern" in data:
        form = rng.choice(["(%s)?", "%s|a{5}", "(?:%s)", "(?!aaaa)%s", "%sb", ".*", "(?=.)%s$"])
        data["pattern"] = form.replace("%s", data["pattern"])
    else:
        data["empty"] = True


def cancel_output(data, rng):
    """Claim that an output is its own remainder or quotient, and perhaps make it a constant."""
    (output,) = data["outputs"]
    ending = re.search(r" (%|//) .*", data["claim"])
    data["claim"] = f"{output['name']} == {output['name']}{ending[0] if ending else ''}"
    data["products"], data["values"] = [], [[t, m, "0"] for t, m, _ in data["values"]]
    if rng.random() < 0.5:
        output["ports"], output["body"] = [], output["values"][1] - 1


def change_sizes(data, rng):
    data["sizes"][rng.choice([*data["sizes"], "k", PROSE])] = rng.choice([0, 0, 1, -1])


def change_body(data, rng):
    step = rng.choice(steps(data))
    old = step["body"]
    step["body"] = rng.choice([0, 1, "w0", ["-", 1, old], ["**", old, 1], [">>", old, 1]])


def change_range(data, rng):
    rng.choice(data["inputs"] + steps(data))["values"] = list(rng.choice(RANGES))


def negate_output(data, rng):
    """Lower an output by a number in the claim, which keeps its remainder by that number."""
    output = rng.choice(data["outputs"])
    drop = int(rng.choice(re.findall(r"\d+", data.get("claim", "")) or [1]))
    output["body"] = ["where", output["body"], ["-", output["body"], drop], 0]
    output["values"] = rng.choice([[0, -drop, -1], [-drop, output["values"][1], 1]])


def add_input(data, rng):
    """Add an input that each cell holds, and that the claim may count."""
    name, is_long = f"z{len(data['inputs'])}", rng.random() < 0.3
    values = rng.choice([*RANGES, *[[0, 0, 1], [0, 2, 1]] * 4])
    data["inputs"].append({"name": name, "values": list(values), "shape": ["n" if is_long else 1]})
    if "digits" not in data:
        return
    data["digits"].append([name, ["#0" if is_long else 0]])
    count = len(range(values[0], values[1], values[2] or 1))
    if "claim" in data:
        counts = {count, 1} if is_long else {count}
        data["values"] = [[t, [*m, own], v] for t, m, v in data["values"] for own in counts]
        if rng.random() < 0.5:
            add_term(data, name)
            home = [rng.choice([0, 1, "#0"]) for _ in data["direction"]]
            data["products"].append({"digits": [len(data["digits"]) - 1], "home": home})
            data["products"].sort(key=lambda _: rng.random())


def add_axis(data, rng):
    """Give the lattice another axis. The new cells copy the old, or have no input."""
    lattice, axis = {r["name"] for r in data["registers"]}, len(data["registers"][0]["shape"])
    length, is_idle = rng.choice([1, 2, 2, "n", 0]), rng.random() < 0.7
    for step in steps(data):
        for port in step["ports"]:
            if port["array"] in lattice:
                port["index"].append(f"#{axis}" if step["name"] in lattice else 0)
            elif is_idle and step["name"] in lattice:
                port["guard"] = ["&", port["guard"], ["==", f"#{axis}", 0]]
    for register in data["registers"]:
        register["shape"].append(length)
    lists = [data.get("direction", []), *(c["offset"] for c in data.get("channels", []))]
    lists += [product["home"] for product in data.get("products", [])]
    lists += [data["slopes"]] if "slopes" in data and rng.random() < 0.5 else []
    for own in lists:
        own.append(0)


def second_pivot(data, rng):
    """Add an axis, and a small input whose home is on the new cells."""
    add_axis(data, rng)
    data["inputs"].append({"name": "extra", "values": [0, 2, 1], "shape": [1]})
    data["digits"].append(["extra", [0]])
    data["values"] = [[topic, [*message, 2], value] for topic, message, value in data["values"]]
    home = [0] * (len(data["direction"]) - 1) + [1]
    data["products"].append({"digits": [len(data["digits"]) - 1], "home": home})
    add_term(data, "extra")


def drop_axis(data, rng):
    lattice = {register["name"] for register in data["registers"]}
    lists = [register["shape"] for register in data["registers"]]
    lists += [p["index"] for step in steps(data) for p in step["ports"] if p["array"] in lattice]
    lists += [data.get("direction", []), data.get("slopes", [])]
    lists += [channel["offset"] for channel in data.get("channels", [])]
    for own in lists + [product["home"] for product in data.get("products", [])]:
        del own[-1:]


def repeat_axis(data, rng):
    array = rng.choice(data["inputs"] + steps(data))
    array["shape"].append(array["shape"][-1])
    for port in (p for step in steps(data) for p in step["ports"] if p["array"] == array["name"]):
        port["index"].append(port["index"][-1])


def add_register(data, rng):
    twin = copy.deepcopy(rng.choice(data["registers"]))
    original, twin["name"] = twin["name"], f"{twin['name']} {len(data['registers'])}"
    twin["body"] = rng.choice([twin["body"], twin["body"], 0])
    if "bodies" in data:
        data["bodies"].insert(len(data["registers"]), twin["body"])
    data["registers"].append(twin)
    for port in (port for output in data["outputs"] for port in output["ports"]):
        if port["array"] == original and rng.random() < 0.5:
            port["array"] = twin["name"]


def add_channel(data, rng):
    """Add a channel that carries no register, whose messages may still have values."""
    old = rng.choice(data["channels"])
    offset = [step * rng.choice([1, 2, 2, -1, 0]) for step in old["offset"]]
    counts = {tuple(m[-len(data["digits"]) :]) for _, m, _ in data.get("values", [])}
    for own in sorted(counts):
        data["values"].append([[len(data["channels"])], list(own), rng.choice("0001")])
    data["channels"].append({"offset": offset, "shared": [], "registers": []})


def reverse_sweep(data, rng):
    """Make the forward channels backward, and the other way round."""
    data["direction"] = [-step for step in data["direction"]]


def close_cycle(data, rng):
    """Have a register read one that a channel brings, and heed it or not."""
    register, channel = rng.choice(data["registers"]), rng.choice(data["channels"])
    index = [["+", f"#{axis}", step] for axis, step in enumerate(channel["offset"])]
    port = {"array": rng.choice(channel["registers"]), "index": index}
    slot, body = f"w{len(register['ports'])}", register["body"]
    register["ports"].append(port | {"guard": 1, "previous": False})
    register["body"] = rng.choice([body, ["where", slot, 0, body]])


def change_share(data, rng):
    """Scale a term's share and perhaps the term, or give half of it to a copy of its home."""
    product, way = rng.choice(data["products"]), rng.randrange(3)
    product["share"] = "1/2"
    if way == 1:
        data["claim"] = re.sub(r"\ba\b", "2 * a", data["claim"], count=1)
    elif way == 2:
        data["products"].append(copy.deepcopy(product))
        data["products"][-1]["home"].sort(key=lambda _: rng.random())


def change_ceiling(data, rng):
    data["ceiling"] = rng.randrange(len(data["products"]) + 2)


def repeat_digit(data, rng):
    """Have each cell hold one of its digits twice, or the next one too."""
    name, (index,) = rng.choice(data["digits"])
    data["digits"].append([name, [["+", index, rng.choice([0, 0, 1])]]])
    counts = {1, len(range(*next(a["values"] for a in data["inputs"] if a["name"] == name)))}
    data["values"] = [[t, [*m, own], v] for t, m, v in data["values"] for own in sorted(counts)]
    digits = rng.choice(data["products"])["digits"]
    digits[rng.randrange(len(digits))] = len(data["digits"]) - 1


def dropping(field):
    def drop(data, rng):
        del data[field][rng.randrange(len(data[field]))]

    return drop


def repeating(field):
    def repeat(data, rng):
        data[field].append(copy.deepcopy(rng.choice(data[field])))

    return repeat


def drop_anything(data, rng):
    node, key = some_place(data, rng)
    del node[key]


def repeat_anything(data, rng):
    node, key = some_place(data, rng, list)
    node[key].append(copy.deepcopy(rng.choice(node[key])))


def shuffle_anything(data, rng):
    node, key = some_place(data, rng, list)
    rng.shuffle(node[key])


LISTS = ("inputs", "registers", "outputs", "channels", "digits", "emissions", "products")
EDITS = {
    "a value": [change_integer, change_text, change_type, change_sizes, change_body],
    "the statement": [change_statement, change_statement, cancel_output],
    "a range": [change_range, change_range, negate_output],
    "an input": [add_input, add_input, dropping("inputs"), repeating("inputs")],
    "an axis": [add_axis, second_pivot, drop_axis, repeat_axis],
    "a register": [add_register, dropping("registers"), repeating("registers")],
    "a channel": [add_channel, dropping("channels"), repeating("channels")],
    "a direction": [reverse_sweep, close_cycle],
    "a term": [change_share, change_ceiling, repeat_digit],
    "any list": [
        *(drop_anything, repeat_anything, shuffle_anything) * 3,
        *map(dropping, LISTS),
        *map(repeating, LISTS),
    ],
}
EVERY_EDIT = [edit for edits in EDITS.values() for edit in edits]
