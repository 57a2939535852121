// The page itself: the inputs, the controls, and what the picked cell read.

const [form, fault, section, answer, play, time, tick, notes, board, more, detail] =
  ["problem", "fault", "run", "answer", "play", "time", "tick", "notes", "panels", "more", "detail"].map(id => document.getElementById(id));
const boxes = model.rule.inputs.map((_, k) => document.getElementById(`input-${k}`));
const panelsByName = new Map(model.panels.map(panel => [panel.name, panel]));
const opened = new Set(model.panels.filter(panel => panel.is_telling));
let timeline, pictures = [], drawSpans, picked, frame = 0, timer, boardWidth;

function named(node, state) {
  const array = timeline.flow.arrayOf(node), panel = panelsByName.get(array.name), value = state[node];
  const text = Number.isNaN(value) ? "not known yet" : (panel.texts[codeOf(array, value)] ?? value) || "blank";
  const shown = Number.isNaN(value) || /^-?\w+$/.test(text) ? text : `“${text}”`;
  return `${panel.variable}[${indexOf(node - array.start, array.extent).join(", ")}] = ${shown}`;
}

/** Return the [node, frame] of each read, looking through arrays that have no panel. */
function readsOf(node, at, seen = new Set()) {
  const { flow } = timeline;
  return [...flow.sourcesOf(node)].flatMap(source => {
    const isOld = source >= flow.count, read = source % flow.count, array = flow.arrayOf(read);
    if (read < 2 || seen.has(source) || !seen.add(source)) return [];
    if (panelsByName.has(array.name)) return [[read, at - isOld]];
    if (!isOld && timeline.cells[read] === timeline.cells[node]) return readsOf(read, at, seen);
    // A register that is merely copied to an output is shown as that output.
    const owner = flow.arrays.find(other => other.isReadout && other.ports.some(port => port.array === array.name));
    const copy = owner && owner.start + read - array.start;
    return owner && copy < owner.end && flow.sourcesOf(copy).includes(read) ? [[copy, at - isOld]] : [];
  });
}

/** Describe the picked cell, and return the outlines to draw. */
function describe() {
  const node = picked?.picture.nodeAt(picked.row, picked.column);
  const outlines = picked ? [{ ...picked, colour: "#c2185b" }] : [];
  if (!node) {
    detail.replaceChildren(make("p", {}, "Point at a cell, tap it, or use the arrow keys, to see what it read and the line that it followed."));
    return outlines;
  }
  const { panel, frames } = picked.picture, at = frames?.[picked.row] ?? frame, state = timeline.at(at);
  const when = (timeline.isSweep ? timeline.ticks[node] : at) * timeline.stride;
  const isComputed = panel.role !== "input" && when > 0, reads = isComputed ? readsOf(node, at).filter(([, old]) => old >= 0) : [];
  const texts = reads.map(([read, old]) => named(read, timeline.at(old)) + (old < at ? " (previous)" : ""));
  const how = panel.role === "input" ? "is an input." : !isComputed ? "from the start." : `${timeline.isSweep ? "from" : "at"} tick ${when}. It reads ${texts.join(", ") || "only its position"}.`;
  detail.replaceChildren(make("p", {}, make("b", {}, named(node, state)), ` ${how}`), panel.statement ? make("pre", {}, panel.statement) : "");
  for (const [read, old] of reads) {
    for (const picture of pictures) {
      const found = picture.locate(read, old, picked);
      if (found) outlines.push({ ...found, picture, colour: "#f08c00" });
    }
  }
  return outlines.reverse();
}

function show(wanted = frame) {
  time.value = frame = Math.min(Math.max(wanted, 0), timeline.frames - 1);
  time.ariaValueText = tick.textContent = `tick ${frame * timeline.stride} of ${(timeline.frames - 1) * timeline.stride}`;
  play.textContent = timer ? "Pause" : frame && frame === timeline.frames - 1 ? "Replay" : "Play";
  const outlines = describe();
  for (const picture of pictures) picture.draw(frame, outlines.filter(outline => outline.picture === picture));
  drawSpans(frame);
}

function pause(wanted) {
  timer = clearInterval(timer);
  show(wanted);
}

function start() {
  const stride = Math.ceil(timeline.frames / 200), last = timeline.frames - 1;
  timer = setInterval(() => (frame + stride >= last ? pause : show)(frame + stride), Math.min(Math.max(6000 / timeline.frames, 50), 450));
  show(frame === last ? 0 : frame);
}

function layOut() {
  picked = null;
  boardWidth = board.clientWidth;
  pictures = model.panels.filter(panel => opened.has(panel)).flatMap(panel => picturesOf(panel, timeline, boardWidth));
  board.replaceChildren(...pictures.map(picture => picture.figure));
  for (const picture of pictures) {
    const pick = place => ((picked = { picture, ...place }), show());
    const first = Math.max(picture.grid.findIndex(Boolean), 0);
    picture.canvas.onpointermove = picture.canvas.onpointerdown = event => pick(picture.under(event));
    picture.canvas.onfocus = () => picked?.picture === picture || pick(picture.clipped(Math.floor(first / picture.columns), first % picture.columns));
    picture.canvas.onkeydown = event => {
      const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
      if (!move) return;
      event.preventDefault();
      pick(picture.clipped((picked?.row ?? 0) + move[0], (picked?.column ?? 0) + move[1]));
    };
  }
  notes.textContent = [
    pictures.some(picture => picture.frames) && "Time runs down, with a row for each tick.",
    timeline.isSweep && "A grey cell is waiting for its neighbours.",
    pictures.some(picture => picture.isChart) && "Row i and column j stand for the symbols from i up to j. The word is under the diagonal.",
    timeline.placed.get(model.panels[0].name).isOwn && "The layout cannot be drawn at this size, so each array is in its own shape.",
  ].filter(Boolean).join(" ");
}

/** Run the rule on the boxes, and return whether there is an answer. */
function run() {
  timer = clearInterval(timer);
  redraws.forEach(redraw => redraw());
  try {
    const problem = readProblem(model.rule, boxes.map(box => box.value));
    if (model.range_check) {
      const check = new Dataflow(model.range_check, problem.sizes, model.limits);
      const isUndefined = ({ array, values }) => values.some(value => codeOf(array, value) < 0);
      if (check.outputs(check.run(problem.values)).some(isUndefined)) throw new InputError("There is no answer: a value goes out of its range on this input.");
    }
    timeline = new Timeline(problem);
    drawSpans = showSpans(document.getElementById("spans"), timeline, problem);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    [fault.textContent, answer.textContent, section.hidden] = [error.message, "", true];
    return false;
  }
  answer.textContent = timeline.flow.outputs(timeline.last).map(({ array, values, extent }) => writeArray(array, values, extent)).join(" ");
  [fault.textContent, section.hidden, time.max] = ["", false, timeline.frames - 1];
  layOut();
  show(0);
  return true;
}

const redraws = model.rule.inputs.flatMap((array, k) => {
  const isPicture = array.shape.length > 1 && !array.symbols?.includes("/");
  boxes[k].value = isPicture ? model.texts[k].replaceAll("/", "\n") : model.texts[k];
  return array.shape.length === 2 ? [addDrawing(boxes[k], array, model.panels[k], () => run() && show(Infinity))] : [];
});
const others = model.panels.filter(panel => !panel.is_telling);
more.hidden = !others.length;
more.firstChild.textContent = `${others.length} more working array${others.length > 1 ? "s" : ""}`;
for (const panel of others) {
  const onchange = () => (opened.delete(panel) || opened.add(panel), layOut(), show());
  more.lastChild.append(make("label", {}, make("input", { type: "checkbox", autocomplete: "off", onchange }), panel.label));
}
form.onsubmit = event => {
  event.preventDefault();
  if (run()) start();
};
play.onclick = () => (timer ? pause() : start());
time.oninput = () => pause(+time.value);
document.getElementById("back").onclick = () => pause(frame - 1);
document.getElementById("forward").onclick = () => pause(frame + 1);
addEventListener("resize", () => section.hidden || board.clientWidth === boardWidth || (layOut(), show()));
// After Back, a browser may put the slider where it was.
addEventListener("pageshow", () => section.hidden || pause());
run();
