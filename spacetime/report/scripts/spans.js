// On a chart, the parts of the word that have been recognised, as bars under its symbols.

const LONGEST_SPANNED = 32;

/** Return a function that shows the spans of a frame. */
function showSpans(figure, timeline) {
  const word = timeline.problem?.values ?? [], n = word.length, { flow } = timeline;
  figure.hidden = !model.is_chart || n < 1 || n > LONGEST_SPANNED || (timeline.isSweep && Boolean(model.recorded));
  if (figure.hidden) return () => {};
  const bars = [], bits = model.panels.filter(panel => panel.role === "working" && panel.is_telling && panel.texts.length === 2);
  const cellsOf = panel => new Map(timeline.placed.get(panel.name).copies.map(([element, cell]) => [cell, flow.named.get(panel.name).start + element]));
  const nodes = (timeline.isSweep ? model.panels.filter(panel => panel.role === "working") : bits).map(cellsOf);
  for (let length = 1; length <= n; length++) {
    // A sweep's states are its own, so it is asked about each part as a word.
    const part = timeline.isSweep && finish(new Dataflow(model.rule, exactSizes(model.rule, [[length]]), model.limits).wired());
    for (let start = 0; start + length <= n; start++) {
      const own = nodes.map(cells => cells.get(start * (n + 1) + start + length));
      const add = (text, isShown) => bars.push({ start, length, isShown, element: make("span", {}, text) });
      if (!part) own.forEach((node, k) => timeline.last[node] && add(bits[k].label.split(" ").at(-1), state => state[node] === 1));
      else if (part.outputs(finish(part.run(word.slice(start, start + length))))[0].values[0]) add("", state => !own.some(node => Number.isNaN(state[node])));
    }
  }
  const [caption, grid] = figure.children;
  caption.textContent = timeline.isSweep ? "Spans that the rule accepts, as the sweep reaches them" : `Spans recognised so far, by ${bits.map(panel => panel.label).join(", ")}`;
  grid.style.gridTemplateColumns = `repeat(${n}, minmax(0, 2.2rem))`;
  grid.replaceChildren(...word.map(code => make("b", {}, model.panels[0].texts[code])), ...bars.map(bar => bar.element));
  for (const bar of bars) bar.element.style.gridColumn = `${bar.start + 1} / span ${bar.length}`;
  return frame => bars.forEach(bar => (bar.element.style.visibility = bar.isShown(timeline.at(frame)) ? "visible" : "hidden"));
}
