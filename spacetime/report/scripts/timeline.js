// One run, frame by frame. A value that is not known yet is NaN.

/** `changes` has for each frame a list of nodes, each followed by its new value. */
class Frames {
  changes = [];
  stride = 1;
  #kept = new Map();
  #summaries = new Map();

  get frames() {
    return this.changes.length;
  }

  /** Return every node's value at a frame. */
  at(frame) {
    if (!this.#kept.has(frame)) {
      const from = Math.max(-1, ...[...this.#kept.keys()].filter(known => known < frame));
      const state = this.#kept.get(from)?.slice() ?? new Float64Array(this.flow.count).fill(NaN);
      for (const changes of this.changes.slice(from + 1, frame + 1)) {
        for (let k = 0; k < changes.length; k += 2) state[changes[k]] = changes[k + 1];
      }
      if (this.#kept.size > 3) this.#kept.delete(this.#kept.keys().next().value);
      this.#kept.set(frame, state);
    }
    return this.#kept.get(frame);
  }

  /** Return an array's least and greatest finite values, and the frames of its first and last change. */
  summary(array) {
    if (!this.#summaries.has(array)) {
      const found = { low: Infinity, high: -Infinity, first: Infinity, last: 0 };
      this.changes.forEach((changes, frame) => {
        for (let k = 0; k < changes.length; k += 2) {
          const value = changes[k + 1];
          if (changes[k] < array.start || changes[k] >= array.end) continue;
          [found.first, found.last] = [Math.min(found.first, frame || Infinity), frame];
          if (Number.isFinite(value)) [found.low, found.high] = [Math.min(found.low, value), Math.max(found.high, value)];
        }
      });
      this.#summaries.set(array, found);
    }
    return this.#summaries.get(array);
  }
}

class Timeline extends Frames {
  *of(flow, problem) {
    this.flow = yield* flow.wired();
    this.placed = new Map();
    this.cells = new Int32Array(flow.count);
    this.links = linksOf(model.layout, flow.sizes);
    for (const array of flow.arrays) {
      const placed = place(model.layout, array, flow.sizes, model.rule.outputs.some(output => output.name === array.name));
      this.placed.set(array.name, placed);
      for (const [element, cell] of placed.copies.toReversed()) this.cells[array.start + element] = cell;
      yield 2 * (array.end - array.start);
    }
    this.isSweep = model.rule.steps === null;
    this.changes.push([0, 0, 1, 1, ...problem.values.flatMap((value, k) => [k + 2, value])]);
    this.last = yield* (this.isSweep ? this.sweep(problem) : this.iterate(problem));
    return this;
  }

  /** Return the tick at which a node's value at a frame was computed, or 0 if it is from the start. */
  when(node, frame) {
    return this.isSweep ? this.ticks[node] : frame * this.stride;
  }

  /** Return the tick at which each node is right: a value crosses to a neighbour in one. */
  levels(isAtRest = () => false) {
    const { flow, cells } = this, levels = new Int32Array(flow.count);
    for (const node of flow.order) {
      const array = flow.arrayOf(node), sources = flow.sourcesOf(node);
      if (isAtRest(node, sources, levels)) continue;
      levels[node] = 1;
      for (const source of sources.filter(source => source >= 0 && source < flow.count)) {
        const isImmediate = array.isReadout || (cells[source] === cells[node] && source < array.start);
        levels[node] = Math.max(levels[node], levels[source] + !isImmediate);
      }
    }
    return levels;
  }

  /** Each cell is shown from the tick at which all that it reads is right. */
  *sweep(problem) {
    const state = yield* this.flow.run(problem.values, undefined, model.recorded), firstComputed = problem.values.length + 2;
    this.ticks = this.levels(
      (node, sources, levels) => !state[node] && sources.every(source => !source || (source >= firstComputed && !levels[source])),
    );
    for (const node of this.flow.order) (this.changes[this.ticks[node]] ??= []).push(node, state[node]);
    this.changes = Array.from(this.changes, changes => changes ?? []);
    return state;
  }

  *iterate(problem) {
    const { flow } = this;
    for (const node of flow.order) this.changes[0].push(node, flow.arrayOf(node).isReadout ? NaN : 0);
    this.stride = this.levels().reduce((a, b) => Math.max(a, b), 1);
    const watch = state => {
      const changes = [], isFirst = this.changes.length === 1;
      for (const node of flow.order) {
        if (state[node] !== state[flow.count + node] || (isFirst && flow.arrayOf(node).isReadout)) changes.push(node, state[node]);
      }
      this.changes.push(changes);
    };
    return yield* flow.run(problem.values, watch, model.recorded);
  }
}

/** Return the timeline of the problem in these texts. What `spacetime run` refuses is an error. */
function* runOnLattice(texts, plan) {
  const problem = readProblem(model.rule, texts), zeros = model.rule.sizes.filter(name => !problem.sizes.get(name));
  const [flow, domain, range] = [model.rule, model.domain?.rule, model.range_check].map(rule => rule && new Dataflow(rule, problem.sizes, model.limits));
  plan(flow.planned + (domain?.planned ?? 0) + (range?.planned ?? 0));
  const outputsOf = function* (check) {
    return check ? check.outputs(yield* (yield* check.wired()).run(problem.values)) : [];
  };
  if ((yield* outputsOf(domain)).some(({ values }) => !values[0])) {
    throw new InputError(`This input is outside the task’s domain${model.domain.text && `: ${model.domain.text}`}.`);
  }
  if (model.unanswered.some(names => `${names}` === `${zeros}`)) throw new InputError("The task has no answer to an empty input.");
  if (!model.takes_inf && !problem.values.every(Number.isFinite)) throw new InputError("The model was never tested on an input with inf.");
  if ((yield* outputsOf(range)).some(({ array, values }) => values.some(value => !holds(array, value)))) {
    throw new InputError("There is no answer: a value goes out of its range on this input.");
  }
  return Object.assign(yield* new Timeline().of(flow, problem), { problem });
}
