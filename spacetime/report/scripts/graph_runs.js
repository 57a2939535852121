// A rule on a graph, as `graphs/engine.py` runs it: each register to its fixed point, in turn.
// Its elements are numbered as a `Dataflow`'s are. A `vertex` is a node of the graph.

const REDUCTIONS = { minimum: ["minimum", Infinity], maximum: ["maximum", -Infinity], sum: ["+", 0] };

class GraphFlow {
  constructor(rule, { graph, given, constants }) {
    Object.assign(this, { rule, graph, constants, count: 2 });
    const result = { ...rule.outputs[0], step: rule.answer, isOne: rule.signature.answer !== "by node" };
    this.arrays = [...[...given].map(([name, values]) => ({ name, given: values })), ...rule.registers, result].map(own => {
      const extent = [own.isOne ? 1 : graph.count], start = this.count;
      return { ...own, extent, start, end: (this.count += extent[0]) };
    });
    this.named = new Map(this.arrays.map(array => [array.name, array]));
    const [entering, leaving] = [0, 1].map(() => Array.from({ length: graph.count }, () => []));
    for (const [tail, head, weight] of graph.edges) {
      entering[head].push([tail, weight]);
      if (graph.isDirected) leaving[tail].push([head, weight]);
      else if (tail !== head) entering[tail].push([head, weight]);
    }
    const both = entering.map((edges, vertex) => [...edges, ...leaving[vertex]]);
    this.sides = { in: entering, out: graph.isDirected ? leaving : entering, both };
  }

  arrayOf(node) {
    return this.arrays.find(array => node < array.end);
  }

  /** Return a function of a place, {vertex, there, weight, read}, where `read` gives an element's value. */
  compiled(expr, listsReads = false) {
    const own = {
      name: (name, isThere) => {
        if (name === "weight" || this.constants.has(name)) return place => (name === "weight" ? place.weight : this.constants.get(name));
        const { start } = this.named.get(name);
        return place => place.read(start + (isThere ? place.there : place.vertex));
      },
      over: (reduction, side, term) => {
        const [operation, nothing] = REDUCTIONS[reduction], combine = checked(operation), value = compile(term, [], own);
        const places = place => side === "nodes"
          ? this.sides.in.map((_, vertex) => ({ ...place, vertex }))
          : this.sides[side][place.vertex].map(([there, weight]) => ({ ...place, there, weight }));
        return place => places(place).reduce((found, each) => combine(found, value(each)), nothing);
      },
    };
    // Both arms of a choice count as read, as they do on a lattice.
    if (listsReads) own.where = (...parts) => compile(["maximum", ...parts], [], own);
    return compile(expr, [], own);
  }

  sourcesOf(node) {
    const array = this.arrayOf(node), sources = [];
    const read = source => (sources.push(source + (this.arrayOf(source) === array ? this.count : 0)), 0);
    if (!array.given) this.compiled(array.step, true)({ vertex: node - array.start, read });
    return sources;
  }

  outputs(state) {
    const { start, end, extent } = this.arrays.at(-1);
    return [{ array: this.rule.outputs[0], extent, values: state.subarray(start, end) }];
  }
}

class GraphTimeline extends Frames {
  *of(flow) {
    const state = (this.last = new Float64Array(flow.count).fill(NaN)), read = node => state[node];
    Object.assign(this, { flow, links: flow.graph, placed: new Map(), cells: new Int32Array(flow.count), changes: [[]], spent: 0 });
    for (const array of flow.arrays) {
      const copies = Array.from({ length: array.extent[0] }, (_, vertex) => [vertex, vertex]);
      this.placed.set(array.name, { shape: array.extent, copies });
      const first = array.is_recursive ? this.computed(array, array.first, read) : (array.given ?? []);
      first.forEach((value, vertex) => this.changes[0].push(array.start + vertex, (state[array.start + vertex] = value)));
      if (!array.given) yield* this.settle(array, state, read);
    }
    return this;
  }

  computed(array, expr, read) {
    const step = this.flow.compiled(expr), values = Array.from({ length: array.extent[0] }, (_, vertex) => step({ vertex, read }));
    if (values.some(Number.isNaN)) throw new InputError(`There is no answer: a value of ${array.name} ${OVERFLOW}.`);
    return values;
  }

  *settle(array, state, read) {
    const { count, edges } = this.flow.graph, limit = 2 * count + 8, cost = SET_UP * (count + edges.length);
    array.firstTick = this.frames;
    for (let tick = 0; tick < limit; tick++) {
      if ((this.spent += cost) > model.limits.updates) refuseSize(model.limits.updates, "updates of a cell");
      const changes = this.computed(array, array.step, read).flatMap((value, k) => (value === state[array.start + k] ? [] : [array.start + k, value]));
      if (!changes.length) return;
      for (let k = 0; k < changes.length; k += 2) state[changes[k]] = changes[k + 1];
      this.changes.push(changes);
      yield cost;
      if (!array.is_recursive) return;
    }
    throw new InputError(`There is no answer: ${array.name} has not reached a fixed point after ${limit} ticks, which is its limit.`);
  }

  when(node, frame) {
    return frame >= this.flow.arrayOf(node).firstTick ? frame : 0;
  }
}

function* runOnGraph(texts, plan) {
  plan(model.limits.updates);
  return yield* new GraphTimeline().of(new GraphFlow(model.rule, readGraphProblem(model.rule, texts)));
}
