// A rule unrolled at given sizes. Every element is a node, and nodes 0 and 1 hold those values.
// A read of the previous step is the node's number plus `count`. A position p is read as -1 - p.

/** What it costs to wire and to place an element, in updates of one. */
const SET_UP = 8;

class Dataflow {
  /** This only counts, so that what is too large is refused at once. `wired` does the work. */
  constructor(rule, sizes, limits) {
    Object.assign(this, { rule, sizes, limits, count: 2 });
    this.arrays = [...rule.inputs, ...rule.registers, ...rule.readouts].map(given => {
      const extent = extentOf(given, sizes), start = this.count;
      return { ...given, extent, start, end: (this.count += product(extent)), isReadout: rule.readouts.includes(given) };
    });
    this.named = new Map(this.arrays.map(array => [array.name, array]));
    this.steps = rule.steps === null ? 1 : evaluate(rule.steps, sizes);
    // Many rules stop long before their last step.
    const likely = Math.min(this.steps, 4 * [...sizes.values()].reduce((a, b) => a + b, 1));
    if (this.count - 2 > limits.elements) refuseSize(limits.elements, "elements");
    if (likely * this.count > limits.updates) refuseSize(limits.updates, "updates of a cell");
    this.planned = (likely + SET_UP) * this.count;
  }

  *wired() {
    this.owners = new Uint16Array(this.count);
    for (const [number, array] of this.arrays.entries()) {
      this.owners.fill(number, array.start, array.end);
      if (array.ports) yield* this.wire(array);
    }
    this.order = yield* this.sorted();
    return this;
  }

  arrayOf(node) {
    return this.arrays[this.owners[node]];
  }

  *wire(array) {
    const names = [...this.sizes.keys(), ...array.shape.map((_, axis) => `#${axis}`)], width = array.ports.length;
    const ports = array.ports.map(port => {
      const guard = compile(port.guard, names), index = port.index.map(part => compile(part, names));
      const read = this.named.get(port.array), offset = port.previous ? this.count : 0;
      if (port.is_position) return place => -1 - guard(place);
      return place => {
        if (!guard(place)) return 0;
        if (!read) return 1;
        const parts = index.map(part => part(place));
        return parts.every((k, axis) => k >= 0 && k < read.extent[axis]) ? offset + read.start + rowNumber(parts, read.extent) : 0;
      };
    });
    array.compute = compile(array.body, array.ports.map((_, k) => `w${k}`));
    array.sources = new Int32Array((array.end - array.start) * width);
    for (let element = 0; element < array.end - array.start; element++) {
      const place = [...this.sizes.values(), ...indexOf(element, array.extent)];
      ports.forEach((port, k) => (array.sources[element * width + k] = port(place)));
      if (element % BLOCK === 0) yield (SET_UP / 2) * Math.min(BLOCK, array.end - array.start - element);
    }
  }

  sourcesOf(node) {
    const { ports, sources, start } = this.arrayOf(node);
    return ports ? sources.subarray((node - start) * ports.length, (node - start + 1) * ports.length) : [];
  }

  /** Return the computed nodes, each after those that it reads in the same step. */
  *sorted() {
    const first = this.arrays[this.rule.inputs.length - 1].end, marks = new Uint8Array(this.count), order = [];
    const [WAITING, DONE] = [1, 2], isDue = node => node >= first && node < this.count && marks[node] !== DONE;
    for (let root = first; root < this.count; root++) {
      for (const path = isDue(root) ? [root] : []; path.length; ) {
        const node = path.at(-1), next = this.sourcesOf(node).find(isDue);
        marks[node] = next === undefined ? DONE : WAITING;
        if (next !== undefined && marks[next] === WAITING) throw new InputError("There is no answer: the rule has a cycle at these sizes.");
        if (next !== undefined) path.push(next);
        else if (order.push(path.pop()) % BLOCK === 0) yield 2 * BLOCK;
      }
    }
    return order;
  }

  /**
   * Return every node's last value. `watch` is shown the state after each step that changes it.
   * `recorded` has the registers' values after each step, in place of the rule.
   */
  *run(inputs, watch = () => {}, recorded = null) {
    const { rule, count, steps } = this, state = new Float64Array(2 * count), window = [];
    state.set([0, 1, ...inputs]);
    for (let step = 1; step <= steps; step++) {
      if (step * count > this.limits.updates) refuseSize(this.limits.updates, "updates of a cell");
      const given = recorded?.[Math.min(step, recorded.length) - 1];
      let isMoving = step === 1;
      for (const node of this.order) {
        const array = this.arrays[this.owners[node]], { ports, sources } = array, from = (node - array.start) * ports.length;
        for (let k = 0; k < ports.length; k++) {
          const source = sources[from + k];
          window[k] = source < 0 ? -1 - source : state[source];
        }
        state[node] = given && !array.isReadout ? given[node] : array.compute(window);
        if (array.is_checked && !holds(array, state[node])) {
          throw new InputError(`There is no answer: a value of ${array.name} ${Number.isNaN(state[node]) ? OVERFLOW : "is out of its range"}.`);
        }
        isMoving ||= state[node] !== state[count + node];
      }
      if (!isMoving) break;
      if (rule.must_settle && step === steps) throw new InputError(`There is no answer: the rule has not settled after ${steps} ticks, which is its limit.`);
      watch(state);
      state.copyWithin(count, 0, count);
      yield count;
    }
    return state;
  }

  outputs(state) {
    return this.rule.outputs.map(array => {
      const { start, end, extent } = this.named.get(array.name);
      return { array, extent, values: state.subarray(start, end) };
    });
  }
}
