// A grid on which to draw a picture. The text box stays the one source of the input.

const LARGEST_DRAWN = 41;

/** Return a function that redraws the grid from the box. `changed` is called after each stroke. */
function addDrawing(box, array, panel, changed) {
  const grid = make("div", { className: "drawing" }), tools = make("fieldset", { className: "choices" });
  let picture, brush = 0;
  const write = () => {
    box.value = writeArray(array, picture.values, picture.extent, "\n");
    changed();
  };
  const resize = by => {
    const [rows, columns] = picture.extent, extent = [rows, columns].map(n => Math.min(Math.max(n + by, 1), LARGEST_DRAWN));
    const kept = ([row, column]) => (row < rows && column < columns ? picture.values[row * columns + column] : array.values[0]);
    picture = { extent, values: Array.from({ length: product(extent) }, (_, k) => kept(indexOf(k, extent))) };
    write();
  };
  const isTwoColours = panel.texts.length === 2;
  for (const code of isTwoColours ? [] : [...panel.texts.keys()].slice(0, MOST_KEYS)) {
    const choice = make("input", { type: "radio", name: box.id, checked: code === brush, onchange: () => (brush = code) });
    tools.append(make("label", {}, choice, swatch("span", panel, code)));
  }
  for (const [text, act] of [["Smaller", () => resize(-1)], ["Larger", () => resize(1)], ["Clear", () => (picture.values.fill(array.values[0]), write())]]) {
    tools.append(make("button", { type: "button", onclick: () => picture && act() }, text));
  }
  grid.onpointerdown = grid.onpointermove = event => {
    if (event.type === "pointerdown") grid.setPointerCapture(event.pointerId); // its cells are replaced
    const cell = [...grid.children].indexOf(document.elementFromPoint(event.clientX, event.clientY));
    if (cell < 0 || !event.buttons) return;
    if (isTwoColours && event.type === "pointerdown") brush = 1 - codeOf(array, picture.values[cell]);
    if (picture.values[cell] === valueOf(array, brush)) return;
    picture.values[cell] = valueOf(array, brush);
    write();
  };
  box.before(make("small", {}, "Draw on the grid, or type the rows below it."), grid, tools);
  return () => {
    try {
      picture = readArray(array, box.value);
    } catch {
      return; // the run reports it, and the last good picture stays
    }
    grid.hidden = Math.max(...picture.extent) > LARGEST_DRAWN;
    grid.style.gridTemplateColumns = `repeat(${picture.extent[1]}, minmax(0, 44px))`;
    grid.replaceChildren(...(grid.hidden ? [] : picture.values.map(value => swatch("div", panel, codeOf(array, value)))));
  };
}
