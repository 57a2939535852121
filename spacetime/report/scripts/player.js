// The page itself: the inputs, the controls and the pictures.

const [form, offer, fault, progress, section, answer, play, time, tick, notes, board, more, detail] =
  ["problem", "offer", "fault", "progress", "run", "answer", "play", "time", "tick", "notes", "panels", "more", "detail"].map(id => document.getElementById(id));
const boxes = model.texts.map((_, k) => document.getElementById(`input-${k}`));
const opened = new Set(model.panels.filter(panel => panel.is_telling));
let timeline, pictures = [], drawSpans, picked, frame = 0, timer, boardWidth, stopWork;

/** Describe the picked cell, and return the outlines to draw. */
function describe() {
  const node = picked?.picture.nodeAt(picked.row, picked.column);
  const outlines = picked ? [{ ...picked, colour: "#c2185b" }] : [];
  if (!node) {
    detail.replaceChildren(make("p", {}, "Point at a cell, tap it, or use the arrow keys, to see what it read and the line that it followed."));
    return outlines;
  }
  const { panel, frames } = picked.picture, { reads, lines } = described(timeline, node, frames?.[picked.row] ?? frame, panel);
  detail.replaceChildren(...lines);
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
  for (const drawing of drawings) drawing.overlay(timeline, frame);
  drawSpans(frame);
}

function pause(wanted) {
  timer = clearInterval(timer);
  if (timeline) show(wanted);
}

/** Scroll to the picture that changes first, unless most of it is in view. */
function reveal() {
  const [moving] = pictures.filter(picture => picture.panel.role !== "input").sort((a, b) => a.summary.first - b.summary.first);
  const box = moving?.figure.getBoundingClientRect(), [top, bottom] = [play.parentNode.offsetHeight, innerHeight - detail.offsetHeight];
  if (box && (box.top < top || box.top + Math.min(box.height, 240) > bottom)) scrollBy(0, box.top - top - 8);
}

function start() {
  const stride = Math.ceil(timeline.frames / 200), last = timeline.frames - 1;
  timer = setInterval(() => (frame + stride >= last ? pause : show)(frame + stride), Math.min(Math.max(6000 / timeline.frames, 50), 450));
  show(frame === last ? 0 : frame);
  reveal();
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
    model.rule.signature && "The registers run one after another, each until nothing changes.",
    timeline.isSweep && "A grey cell is waiting for its neighbours.",
    pictures.some(picture => picture.isChart) && "Row i and column j stand for the symbols from i up to j. The word is under the diagonal.",
    timeline.placed.get(model.panels[0].name).isOwn && "The layout cannot be drawn at this size, so each array is in its own shape.",
  ].filter(Boolean).join(" ");
}

/** Take away all that came of the last input, so that it is never seen beside another. */
function clear() {
  stopWork?.();
  timeline = timer = clearInterval(timer);
  answer.textContent = fault.textContent = tick.textContent = "";
  section.hidden = progress.hidden = answer.parentNode.hidden = time.disabled = true;
  [play.textContent, time.value] = ["Play", 0];
  for (const drawing of drawings) drawing.redraw();
}

const asTyped = (text, k) => (boxes[k].type === "textarea" && model.rule.inputs ? text.replaceAll("/", "\n") : text);

function* runOn(texts) {
  if (model.offered && !model.offered.some(own => own.every((text, k) => asTyped(text, k) === texts[k]))) {
    throw new InputError("This page cannot tell whether that input is in the task’s domain. Choose one of the listed problems.");
  }
  if (texts.some(text => text.length > 4 * model.limits.elements)) refuseSize(model.limits.elements, "elements");
  return yield* (model.rule.signature ? runOnGraph : runOnLattice)(texts, planned => (progress.max = planned));
}

/** Run the rule on the boxes, and call `then` if there is an answer. */
function run(then) {
  clear();
  stopWork = work(runOn(boxes.map(box => box.value)), {
    progress: value => Object.assign(progress, { value, hidden: false }),
    refused: error => ([fault.textContent, progress.hidden] = [error.message, true]),
    done: found => {
      timeline = found;
      drawSpans = showSpans(document.getElementById("spans"), timeline);
      answer.textContent = timeline.flow.outputs(timeline.last).map(({ array, values, extent }) => writeArray(array, values, extent)).join(" ");
      answer.className = answer.textContent.length > 60 ? "long" : "";
      [section.hidden, answer.parentNode.hidden, time.disabled, progress.hidden, time.max] = [false, false, false, true, timeline.frames - 1];
      frame = 0;
      layOut();
      then();
    },
  });
}

/** A drawing opens with its answer on it, and anything else before the first tick. */
const open = () => run(() => show(drawings.length ? Infinity : 0));
const fill = texts => texts.forEach((text, k) => (boxes[k].value = asTyped(text, k)));

fill(model.texts);
const drawings = (model.rule.inputs ?? []).flatMap((array, k) =>
  boxes[k].type === "textarea" && array.shape.length === 2 && array.values ? [new Drawing(boxes[k], array, model.panels[k], { edited: clear, ended: open })] : [],
);
const others = model.panels.filter(panel => !panel.is_telling);
more.hidden = !others.length;
more.firstChild.textContent = `${others.length} more working array${others.length > 1 ? "s" : ""}`;
for (const panel of others) {
  const onchange = () => (opened.delete(panel) || opened.add(panel), layOut(), show());
  more.lastChild.append(make("label", {}, make("input", { type: "checkbox", autocomplete: "off", onchange }), panel.label));
}

for (const box of boxes) box.addEventListener("input", clear);
offer?.addEventListener("change", () => (fill(model.offered[offer.selectedIndex]), open()));
form.onsubmit = event => {
  event.preventDefault();
  run(drawings.length ? () => show(Infinity) : start);
};
play.onclick = () => (!timeline ? run(start) : timer ? pause() : start());
time.oninput = () => pause(+time.value);
document.getElementById("back").onclick = () => pause(frame - 1);
document.getElementById("forward").onclick = () => pause(frame + 1);
addEventListener("resize", () => section.hidden || board.clientWidth === boardWidth || (layOut(), show()));
// After Back, a browser may put the slider where it was.
addEventListener("pageshow", () => pause());
open();
