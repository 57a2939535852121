// A grid on which to draw a picture, and to see its answer. The text box is the one source of the input.

const LARGEST_DRAWN = 41;

/** Return the cells from one to another, each sharing a side with the last, so that no wall leaks. */
function stroke([row, column], [lastRow, lastColumn]) {
  const cells = [[row, column]], [down, across] = [Math.abs(lastRow - row), Math.abs(lastColumn - column)];
  for (let [y, x] = [0, 0]; y < down || x < across; cells.push([row, column])) {
    if ((x + 0.5) * down < (y + 0.5) * across) (x++, (column += Math.sign(lastColumn - column)));
    else (y++, (row += Math.sign(lastRow - row)));
  }
  return cells;
}

class Drawing {
  /** `edited` is called as soon as the picture changes, and `ended` when a change is complete. */
  constructor(box, array, panel, { edited, ended }) {
    Object.assign(this, { box, array, panel, edited, ended, past: [], text: box.value, brush: 0 });
    this.grid = make("div", { className: "drawing" });
    this.note = make("small", { className: "overlay-note" });
    const beside = make("div", {}, ...(box.readOnly ? [] : this.tools()));
    box.replaceWith(make("div", { className: "easel" }, make("div", {}, this.grid, this.note), beside));
    beside.append(box);
    box.addEventListener("input", () => this.remember());
    if (!box.readOnly) this.listen();
    this.redraw();
  }

  tools() {
    const [brushes, actions] = ["Brush", "Picture"].map(ariaLabel => make("fieldset", { className: "choices", ariaLabel }));
    const option = (properties, ...label) => make("label", {}, make("input", properties), ...label);
    // With two symbols, a stroke flips the cell on which it starts, unless a brush is chosen.
    if (this.panel.texts.length === 2) {
      this.brush = null;
      brushes.append(option({ type: "radio", name: this.box.id, checked: true, onchange: () => (this.brush = null) }, "flip"));
    }
    for (const [code, text] of [...this.panel.texts.entries()].slice(0, MOST_KEYS)) {
      const choice = { type: "radio", name: this.box.id, checked: code === this.brush, onchange: () => (this.brush = code) };
      brushes.append(option(choice, swatch(this.panel, code), Object.hasOwn(model.legend, text) ? model.legend[text] : ""));
    }
    const button = (text, act) => make("button", { type: "button", onclick: () => (act(), this.ended()) }, text);
    const fill = () => this.write(this.picture.extent, () => valueOf(this.array, this.brush ?? 0));
    this.undo = Object.assign(button("Undo", () => this.restore()), { disabled: true });
    const drags = option({ type: "checkbox", onchange: event => this.grid.classList.toggle("drags", event.target.checked) }, "Drag to draw");
    drags.className = "for-touch";
    actions.append(this.undo, button("Smaller", () => this.resize(-1)), button("Larger", () => this.resize(1)), button("Fill", fill), drags);
    return [brushes, actions, make("small", { className: "hint" }, "Draw on the grid, or type its rows:")];
  }

  /** A finger draws by tapping, so that a swipe can scroll, unless dragging is asked for. */
  listen() {
    let last, value, isNew;
    const paint = event => {
      const box = this.grid.getBoundingClientRect(), [rows, columns] = this.picture.extent;
      const place = [Math.floor(((event.clientY - box.top) / box.height) * rows), Math.floor(((event.clientX - box.left) / box.width) * columns)];
      const cells = stroke(last ?? place, place).filter(([y, x]) => y >= 0 && y < rows && x >= 0 && x < columns).map(([y, x]) => y * columns + x);
      const { values } = this.picture;
      if (!last) value = valueOf(this.array, this.brush ?? 1 - codeOf(this.array, values[cells[0] ?? 0]));
      last = place;
      if (cells.every(cell => values[cell] === value)) return;
      this.write(this.picture.extent, cell => (cells.includes(cell) ? value : values[cell]), isNew);
      isNew = false;
    };
    const drags = event => event.pointerType !== "touch" || this.grid.classList.contains("drags");
    this.grid.onpointerdown = event => {
      if (event.button || this.grid.inert) return;
      [last, isNew] = [null, true];
      this.grid.setPointerCapture(event.pointerId);
      if (drags(event)) paint(event);
    };
    this.grid.onpointermove = event => last && paint(event);
    this.grid.onpointerup = this.grid.onpointercancel = event => {
      if (isNew && !last && event.type === "pointerup") paint(event);
      if (isNew === false) this.ended();
      last = isNew = undefined;
    };
  }

  resize(by) {
    const { values, extent: [rows, columns] } = this.picture, extent = [rows, columns].map(n => Math.min(Math.max(n + by, 1), Math.max(n, LARGEST_DRAWN)));
    this.write(extent, cell => {
      const [row, column] = indexOf(cell, extent);
      return row < rows && column < columns ? values[row * columns + column] : this.array.values[0];
    });
  }

  write(extent, valueAt, isNew = true) {
    this.box.value = writeArray(this.array, Array.from({ length: product(extent) }, (_, cell) => valueAt(cell)), extent, "\n");
    if (isNew) this.remember();
    this.text = this.box.value;
    this.edited();
  }

  remember() {
    this.past.push(this.text);
    [this.text, this.undo.disabled] = [this.box.value, false];
  }

  restore() {
    this.text = this.box.value = this.past.pop();
    this.undo.disabled = !this.past.length;
    this.edited();
  }

  /** Show the box's picture, with no answer on it. While the text is no picture, the last one is greyed. */
  redraw() {
    this.note.textContent = "";
    try {
      this.picture = readerFor(model.rule).read(this.array, this.box.value);
      this.grid.inert = false;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      [this.grid.inert, this.note.textContent] = [true, `${error.message} Mend the text, or undo.`];
    }
    const { extent, values } = this.picture, count = Math.max(...extent) > LARGEST_DRAWN ? 0 : values.length;
    if (this.grid.children.length !== count) this.grid.replaceChildren(...Array.from({ length: count }, () => make("div")));
    this.box.rows = Math.min(Math.max(extent[0], 3), 9);
    this.grid.style.setProperty("--columns", extent[1]);
    [...this.grid.children].forEach((cell, k) => {
      const code = codeOf(this.array, values[k]), shade = this.panel.shades[code];
      Object.assign(cell, { textContent: this.panel.texts[code], className: "" }).removeAttribute("data-answer");
      Object.assign(cell.style, { background: colourOf(shade), color: inkOf(shade) });
    });
  }

  /** Draw an output of the picture's shape on it: a ring on each 1, or else each cell's value. */
  overlay(timeline, frame) {
    const fits = ({ array, extent }) => `${extent}` === `${this.picture.extent}` && `${array.shape}` === `${this.array.shape}`;
    const output = timeline.flow.outputs(timeline.at(frame)).find(fits);
    if (!output || !this.grid.children.length) return;
    const panel = model.panels.find(own => own.name === output.array.name), isBit = panel.texts.length === 2;
    [...this.grid.children].forEach((cell, k) => {
      const value = output.values[k], isKnown = holds(output.array, value);
      cell.classList.toggle("ringed", isBit && isKnown && codeOf(output.array, value) === 1);
      if (!isBit) cell.dataset.answer = isKnown ? textOf(panel, output.array, value) : "";
    });
    const meaning = isBit ? `A ring marks each cell where ${panel.label} is ${panel.texts[1]}` : `Each cell shows ${panel.label}, over its own symbol`;
    const isFinal = frame === timeline.frames - 1;
    this.grid.classList.toggle("provisional", !isFinal);
    this.note.textContent = isFinal ? `${meaning}.` : `${meaning}, at tick ${frame * timeline.stride}. This is not final.`;
  }
}
