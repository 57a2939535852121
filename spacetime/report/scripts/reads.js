// What a picked cell holds, and what it read.

const panelsByName = new Map(model.panels.map(panel => [panel.name, panel]));

function named(timeline, node, frame) {
  const array = timeline.flow.arrayOf(node), panel = panelsByName.get(array.name), value = timeline.at(frame)[node];
  const text = Number.isNaN(value) ? "not known yet" : textOf(panel, array, value) || "blank";
  const shown = Number.isNaN(value) || /^-?\w+$/.test(text) ? text : `“${text}”`;
  return `${panel.variable}[${indexOf(node - array.start, array.extent).join(", ")}] = ${shown}`;
}

/** Return the [node, frame] of each read, looking through arrays that have no panel. */
function readsOf(timeline, node, at, seen = new Set()) {
  const { flow } = timeline;
  return [...flow.sourcesOf(node)].flatMap(source => {
    const isOld = source >= flow.count, read = source % flow.count;
    if (read < 2 || seen.has(source) || !seen.add(source)) return [];
    const array = flow.arrayOf(read);
    if (panelsByName.has(array.name)) return [[read, at - isOld]];
    if (!isOld && timeline.cells[read] === timeline.cells[node]) return readsOf(timeline, read, at, seen);
    // A register that is merely copied to an output is shown as that output.
    const owner = flow.arrays.find(other => other.isReadout && other.ports.some(port => port.array === array.name));
    const copy = owner && owner.start + read - array.start;
    return owner && copy < owner.end && flow.sourcesOf(copy).includes(read) ? [[copy, at - isOld]] : [];
  });
}

/** Return the elements that describe a node at a frame, and its reads. */
function described(timeline, node, frame, panel) {
  const when = panel.role === "input" ? 0 : timeline.when(node, frame), isKnown = !Number.isNaN(timeline.at(frame)[node]);
  const reads = when ? readsOf(timeline, node, frame).filter(([, old]) => old >= 0) : [];
  const texts = reads.map(([read, old]) => named(timeline, read, old) + (old < frame ? " (previous)" : ""));
  let how = panel.role === "input" ? " is an input." : isKnown ? " from the start." : ".";
  if (when) how = ` ${timeline.isSweep ? "from" : "at"} tick ${when}. It reads ${texts.join(", ") || "nothing in other cells"}.`;
  if (panel.role === "output" && !timeline.isSweep && frame < timeline.frames - 1) how += " This is not final.";
  return { reads, lines: [make("p", {}, make("b", {}, named(timeline, node, frame)), how), panel.statement ? make("pre", {}, panel.statement) : ""] };
}
