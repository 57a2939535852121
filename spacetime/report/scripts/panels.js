// An array, drawn on its lattice. On one axis, an array that keeps changing has a row for each tick.

const LEGIBLE = 12, WIDEST = 36, MOST_ROWS = 200, MOST_KEYS = 16, MARGIN = 52, TALLEST = 4000, EMPTY = "#f4f5f7", PENDING = "#dfe3e9";
const MARKS = { reject: "✗", accept: "✓", inf: "∞", "-inf": "−∞" };

const colourOf = shade => `hsl(${62 + 165 * shade} ${75 - 20 * shade}% ${90 - 62 * shade}%)`;
const inkOf = shade => (shade > 0.72 ? "#fff" : "#1c2430");
const textOf = (panel, array, value) => (array.values ? (panel.texts[codeOf(array, value)] ?? `${value}`) : integerText(value));

function swatch(panel, code) {
  const made = make("span", { className: "swatch" }, panel.texts[code]);
  Object.assign(made.style, { background: colourOf(panel.shades[code]), color: inkOf(panel.shades[code]) });
  return made;
}

/** Return a picture for each slot, since a cell may hold several elements of one array. */
function picturesOf(panel, timeline, width) {
  const array = timeline.flow.named.get(panel.name), { shape, copies, isOwn } = timeline.placed.get(panel.name);
  const grids = [], filled = new Int32Array(product(shape));
  for (const [element, cell] of copies) (grids[filled[cell]++] ??= new Int32Array(filled.length))[cell] = array.start + element;
  const isChart = model.is_chart && !isOwn && panel.role === "working";
  const Kind = !isOwn && !array.isOne && timeline.links?.count <= MOST_LINKED ? NetworkPicture : Picture;
  return grids.map((grid, slot) => new Kind(panel, timeline, { array, shape, grid, width, isChart, slot: grids.length > 1 ? slot + 1 : 0 }));
}

class Picture {
  constructor(panel, timeline, given) {
    Object.assign(this, given, { panel, timeline, summary: timeline.summary(given.array) });
    [this.columns, this.rows] = [this.shape.at(-1) ?? 1, product(this.shape.slice(0, -1))];
    [this.across, this.down] = this.measure();
    this.canvas = make("canvas", { width: this.across * devicePixelRatio, height: this.down * devicePixelRatio, tabIndex: 0, role: "img" });
    this.canvas.ariaLabel = `${panel.role} ${panel.label}. The arrow keys pick a cell.`;
    this.canvas.style.width = `${this.across}px`;
    this.unfinished = make("span", { className: "unfinished", hidden: true }, "not final");
    const title = make("figcaption", {}, make("span", { className: `role ${panel.role}` }, panel.role), ` ${panel.label} `, this.unfinished);
    title.append(make("small", {}, [panel.meaning, this.slot && `slot ${this.slot} of each cell`, this.lowEnd()].filter(Boolean).join("; ")));
    this.figure = make("figure", {}, title, this.key(), this.canvas);
    this.figure.style.width = this.isStrip ? "100%" : `${Math.max(this.across, 160)}px`;
  }

  /** Choose the size of a cell, and return the picture's. */
  measure() {
    const { timeline } = this, isLine = this.shape.length < 2;
    this.margin = isLine && !timeline.isSweep && !this.array.isOne ? MARGIN : 0;
    if (this.margin && this.panel.role !== "input") {
      this.rows = Math.min(timeline.frames, MOST_ROWS);
      this.frames = Array.from({ length: this.rows }, (_, row) => Math.round((row * (timeline.frames - 1)) / Math.max(this.rows - 1, 1)));
      this.history = this.frames.map(frame => Float64Array.from(this.grid, node => timeline.at(frame)[node]));
    }
    const half = (this.width - 12) / 2, room = isLine ? this.width - this.margin : half / this.columns >= 24 ? half : this.width;
    const side = Math.min(room / this.columns, WIDEST, TALLEST / this.rows, isLine ? WIDEST : Math.max(340 / Math.max(this.columns, this.rows), 7));
    this.side = side >= 1 ? Math.floor(side) : side;
    this.height = this.frames ? Math.min(this.side < LEGIBLE ? Math.max(this.side, 3) : this.side, Math.max(420 / this.rows, 14)) : isLine ? Math.max(this.side, 24) : this.side;
    this.isStrip = isLine && !this.frames && !this.array.isOne;
    return [this.margin + this.columns * this.side, this.rows * this.height];
  }

  lowEnd() {
    const [first, last] = [this.array.start, this.array.end - 1].map(node => this.grid.indexOf(node));
    if (this.panel.style !== "number" || first < 0 || last < 0 || first === last || this.points) return "";
    const across = (last % this.columns) - (first % this.columns);
    return `lowest digit at the ${across ? (across > 0 ? "left" : "right") : last > first ? "top" : "bottom"}`;
  }

  /** Return what the colours stand for, unless the cells can say so themselves. */
  key() {
    const { texts, shades, style } = this.panel, stride = Math.ceil(texts.length / MOST_KEYS), { low, high } = this.summary;
    const hasWords = style !== "verdict" && texts.some(text => text.length > 3);
    if (this.side >= LEGIBLE && !hasWords) return "";
    const ends = { texts: [`${low}`, `${high}`], shades: [0, 1] };
    if (!this.array.values) return low < high ? make("div", { className: "key" }, swatch(ends, 0), "to", swatch(ends, 1)) : "";
    const codes = [...new Map(texts.map((text, code) => [text, code])).values()].filter((_, k) => k % stride === 0);
    return make("div", { className: "key" }, ...codes.sort((a, b) => shades[a] - shades[b]).map(code => swatch(this.panel, code)));
  }

  /** Return the node in a row and a column, or 0. A chart has no span below its diagonal. */
  nodeAt(row, column) {
    return this.isChart && row > column ? 0 : this.grid[(this.frames ? 0 : row * this.columns) + column];
  }

  /** Return the colour, the ink and the text of a node that has this value. */
  look(node, value) {
    const { array, panel, summary } = this;
    if (!node || !holds(array, value)) return { colour: node ? PENDING : EMPTY, text: "" };
    const scaled = Number.isFinite(value) && panel.name !== "node" ? (value - summary.low) / (summary.high - summary.low || 1) : 0;
    const shade = array.values ? panel.shades[codeOf(array, value)] : scaled, text = textOf(panel, array, value);
    const isMarked = panel.style === "verdict" || !Number.isFinite(value);
    const isInKey = panel.role === "working" && text.length > 4 && array.values && panel.texts.length <= MOST_KEYS;
    return { colour: Number.isFinite(value) ? colourOf(shade) : "#fff7e6", ink: inkOf(shade), text: isMarked ? MARKS[text] : isInKey ? "" : text };
  }

  write(pen, { text, ink }, x, y, room) {
    Object.assign(pen, { fillStyle: ink, font: `${Math.min(room, this.height ?? room) * (text.length > 1 ? 0.5 : 0.72)}px system-ui` });
    if (text && room >= LEGIBLE * 0.85) pen.fillText(text, x, y, room - 2);
  }

  draw(frame, outlines) {
    const pen = this.canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.across, this.down);
    this.paint(Object.assign(pen, { textAlign: "center", textBaseline: "middle" }), frame, outlines);
    this.unfinished.hidden = this.panel.role !== "output" || frame === this.timeline.frames - 1;
    // A sweep's output is right wherever it is shown, and any other may still change.
    this.canvas.classList.toggle("provisional", !this.unfinished.hidden && !this.timeline.isSweep);
  }

  paint(pen, frame, outlines) {
    const state = this.timeline.at(frame), { side, height, margin } = this, gap = side > 5 ? 1 : 0;
    for (let row = 0; row < this.rows; row++) {
      for (let column = 0; column < this.columns; column++) {
        const node = this.nodeAt(row, column), [x, y] = [margin + column * side, row * height];
        const look = this.look(node, !this.frames ? state[node] : this.frames[row] <= frame ? this.history[row][column] : NaN);
        pen.fillStyle = look.colour;
        pen.fillRect(x, y, side - gap, height - gap);
        if (this.isChart && row === column + 1) Object.assign(look, { text: model.panels[0].texts[state[2 + column]] ?? "", ink: "#8a5a00" });
        if (side >= LEGIBLE) this.write(pen, look, x + (side - gap) / 2, y + height / 2, side);
      }
    }
    Object.assign(pen, { textAlign: "right", font: "11px system-ui", fillStyle: "#55606e" });
    for (let row = 0; this.frames && row < this.rows; row += Math.ceil(13 / height)) {
      pen.fillText(`tick ${this.frames[row] * this.timeline.stride}`, margin - 4, Math.max((row + 0.5) * height, 6), margin - 4);
    }
    for (const { row, column, colour } of outlines) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: Math.min(side, height) > 8 ? 3 : 1.5 });
      pen.strokeRect(margin + column * side + 1, row * height + 1, side - gap - 2, height - gap - 2);
    }
  }

  /** Return the row and the column under a pointer. */
  under(event) {
    const box = this.canvas.getBoundingClientRect(), scale = this.across / box.width;
    return this.placeAt((event.clientX - box.left) * scale, (event.clientY - box.top) * scale);
  }

  placeAt(x, y) {
    return this.clipped(Math.floor(y / this.height), Math.floor((x - this.margin) / this.side));
  }

  clipped(row, column) {
    return { row: Math.min(Math.max(row, 0), this.rows - 1), column: Math.min(Math.max(column, 0), this.columns - 1) };
  }

  /** Return the row and the column of the node's copy that is nearest to a place, if it is here. */
  locate(node, frame, near) {
    let best = null;
    for (let cell = this.grid.indexOf(node); cell >= 0; cell = this.grid.indexOf(node, cell + 1)) {
      const row = this.frames ? this.frames.indexOf(frame) : Math.floor(cell / this.columns), column = cell % this.columns;
      const distance = Math.hypot(row - near.row, column - near.column);
      if (row >= 0 && !(best?.distance <= distance)) best = { row, column, distance };
    }
    return best;
  }
}
