// One run, frame by frame. A value that is not known yet is NaN.

class Timeline {
  constructor(problem) {
    const flow = (this.flow = new Dataflow(model.rule, problem.sizes, model.limits));
    const outputs = model.rule.outputs.map(array => array.name);
    this.placed = new Map(flow.arrays.map(array => [array.name, place(model.layout, array, flow.sizes, outputs.includes(array.name))]));
    this.cells = new Int32Array(flow.count);
    for (const array of flow.arrays) {
      for (const [element, cell] of this.placed.get(array.name).copies.toReversed()) this.cells[array.start + element] = cell;
    }
    this.isSweep = model.rule.steps === null && !model.recorded;
    this.changes = [[0, 0, 1, 1, ...problem.values.flatMap((value, k) => [k + 2, value])]];
    this.stride = 1;
    this.last = model.recorded ? this.replay(model.recorded) : this.isSweep ? this.sweep(problem) : this.iterate(problem);
    this.frames = this.changes.length;
    this.kept = new Map();
  }

  /** Return the tick at which each node is right: a value crosses to a neighbour in one. */
  levels(isAtRest = () => false) {
    const { flow, cells } = this, levels = new Int32Array(flow.count);
    for (const node of flow.order) {
      const array = flow.arrayOf(node), sources = flow.sourcesOf(node);
      if (isAtRest(node, sources, levels)) continue;
      levels[node] = 1;
      for (const source of sources.filter(source => source < flow.count)) {
        const isImmediate = array.isReadout || (cells[source] === cells[node] && source < array.start);
        levels[node] = Math.max(levels[node], levels[source] + !isImmediate);
      }
    }
    return levels;
  }

  /** Each cell is shown from the tick at which all that it reads is right. */
  sweep(problem) {
    const state = this.flow.run(problem.values), firstComputed = problem.values.length + 2;
    this.ticks = this.levels(
      (node, sources, levels) => !state[node] && sources.every(source => !source || (source >= firstComputed && !levels[source])),
    );
    for (const node of this.flow.order) (this.changes[this.ticks[node]] ??= []).push(node, state[node]);
    this.changes = Array.from(this.changes, changes => changes ?? []);
    return state;
  }

  iterate(problem) {
    const { flow } = this;
    for (const node of flow.order) this.changes[0].push(node, flow.arrayOf(node).isReadout ? NaN : 0);
    this.stride = this.levels().reduce((a, b) => Math.max(a, b), 1);
    return flow.run(problem.values, state => {
      const isFirst = this.changes.length === 1;
      this.changes.push(flow.order.filter(node => isFirst || state[node] !== state[flow.count + node]).flatMap(node => [node, state[node]]));
    });
  }

  replay(recorded) {
    const state = new Int32Array(this.flow.count);
    for (const [name, frames] of recorded) {
      const { start } = this.flow.named.get(name);
      frames.forEach((values, frame) => values.forEach((value, k) => (this.changes[frame] ??= []).push(start + k, value)));
      state.set(frames.at(-1), start);
    }
    return state;
  }

  /** Return every node's value at a frame. */
  at(frame) {
    if (!this.kept.has(frame)) {
      const from = Math.max(-1, ...[...this.kept.keys()].filter(known => known < frame));
      const state = this.kept.get(from)?.slice() ?? new Float32Array(this.flow.count).fill(NaN);
      for (const changes of this.changes.slice(from + 1, frame + 1)) {
        for (let k = 0; k < changes.length; k += 2) state[changes[k]] = changes[k + 1];
      }
      if (this.kept.size > 3) this.kept.delete(this.kept.keys().next().value);
      this.kept.set(frame, state);
    }
    return this.kept.get(frame);
  }
}
