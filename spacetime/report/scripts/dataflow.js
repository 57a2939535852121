// A rule unrolled at given sizes. Every element is a node, and nodes 0 and 1 hold those values.
// A read of the previous step is the node's number plus `count`.

class Dataflow {
  constructor(rule, sizes, limits) {
    Object.assign(this, { rule, sizes, limits, count: 2 });
    this.arrays = [...rule.inputs, ...rule.registers, ...rule.readouts].map(given => {
      const extent = extentOf(given, sizes), start = this.count;
      return { ...given, extent, start, end: (this.count += product(extent)), isReadout: rule.readouts.includes(given) };
    });
    if (this.count - 2 > limits.elements) this.refuse(`${limits.elements.toLocaleString("en")} elements`);
    this.named = new Map(this.arrays.map(array => [array.name, array]));
    this.owners = new Uint16Array(this.count);
    this.arrays.forEach((array, number) => {
      this.owners.fill(number, array.start, array.end);
      if (array.ports) this.wire(array);
    });
    this.order = this.sorted();
  }

  refuse(limit) {
    throw new InputError(`This input is too large for the page, whose limit is ${limit}. Use spacetime run.`);
  }

  arrayOf(node) {
    return this.arrays[this.owners[node]];
  }

  wire(array) {
    const names = [...this.sizes.keys(), ...array.shape.map((_, axis) => `#${axis}`)], width = array.ports.length;
    const ports = array.ports.map(port => {
      const guard = compile(port.guard, names), index = port.index.map(part => compile(part, names));
      const read = this.named.get(port.array), offset = port.previous ? this.count : 0;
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
    }
  }

  sourcesOf(node) {
    const { ports, sources, start } = this.arrayOf(node);
    return ports ? sources.subarray((node - start) * ports.length, (node - start + 1) * ports.length) : [];
  }

  /** Return the computed nodes, each after those that it reads in the same step. */
  sorted() {
    const first = this.arrays[this.rule.inputs.length - 1].end, marks = new Uint8Array(this.count), order = [];
    const [WAITING, DONE] = [1, 2], isDue = node => node >= first && node < this.count && marks[node] !== DONE;
    for (let root = first; root < this.count; root++) {
      for (const path = isDue(root) ? [root] : []; path.length; ) {
        const node = path.at(-1), next = this.sourcesOf(node).find(isDue);
        marks[node] = next === undefined ? DONE : WAITING;
        if (next === undefined) order.push(path.pop());
        else if (marks[next] === WAITING) throw new InputError("There is no answer: the rule has a cycle at these sizes.");
        else path.push(next);
      }
    }
    return order;
  }

  /** Return every node's last value. `watch` is shown the state after each step that changes it. */
  run(inputs, watch = () => {}) {
    const { rule, count } = this, state = new Int32Array(2 * count), window = [];
    const steps = rule.steps === null ? 1 : evaluate(rule.steps, this.sizes);
    state.set([0, 1, ...inputs]);
    for (let step = 1; step <= steps; step++) {
      if (step * count > this.limits.updates) this.refuse(`${this.limits.updates.toLocaleString("en")} updates of a cell`);
      let isMoving = step === 1;
      for (const node of this.order) {
        const { ports, sources, start, compute } = this.arrays[this.owners[node]], from = (node - start) * ports.length;
        for (let k = 0; k < ports.length; k++) window[k] = state[sources[from + k]];
        state[node] = compute(window);
        isMoving ||= state[node] !== state[count + node];
      }
      if (!isMoving) break;
      if (rule.must_settle && step === steps) throw new InputError(`There is no answer: the rule has not settled after ${steps} ticks, which is its limit.`);
      watch(state);
      state.copyWithin(count, 0, count);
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
