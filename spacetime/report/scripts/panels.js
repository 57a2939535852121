// An array, drawn on its lattice. On one axis, an array that keeps changing has a row for each tick.

const LEGIBLE = 12, MOST_ROWS = 200, MOST_KEYS = 16, MARGIN = 52, TALLEST = 4000, EMPTY = "#f4f5f7", PENDING = "#dfe3e9";
const MARKS = { reject: "✗", accept: "✓" };

const colourOf = shade => `hsl(${62 + 165 * shade} ${75 - 20 * shade}% ${90 - 62 * shade}%)`;
const inkOf = shade => (shade > 0.72 ? "#fff" : "#1c2430");

function swatch(tag, panel, code) {
  const made = make(tag, {}, panel.texts[code]);
  Object.assign(made.style, { background: colourOf(panel.shades[code]), color: inkOf(panel.shades[code]) });
  return made;
}

/** Return a picture for each slot, since a cell may hold several elements of one array. */
function picturesOf(panel, timeline, width) {
  const array = timeline.flow.named.get(panel.name), { shape, copies, isOwn } = timeline.placed.get(panel.name);
  const grids = [], filled = new Int32Array(product(shape));
  for (const [element, cell] of copies) (grids[filled[cell]++] ??= new Int32Array(filled.length))[cell] = array.start + element;
  const isChart = model.is_chart && !isOwn && panel.role === "working";
  return grids.map((grid, slot) => new Picture(panel, timeline, { array, shape, grid, width, isChart, slot: grids.length > 1 ? slot + 1 : 0 }));
}

class Picture {
  constructor(panel, timeline, given) {
    Object.assign(this, given, { panel, timeline });
    const isLine = this.shape.length < 2;
    this.columns = this.shape.at(-1) ?? 1;
    this.rows = product(this.shape.slice(0, -1));
    this.margin = isLine && !timeline.isSweep ? MARGIN : 0;
    if (this.margin && panel.role !== "input") {
      this.rows = Math.min(timeline.frames, MOST_ROWS);
      this.frames = Array.from({ length: this.rows }, (_, row) => Math.round((row * (timeline.frames - 1)) / Math.max(this.rows - 1, 1)));
      this.history = this.frames.map(frame => Float32Array.from(this.grid, node => timeline.at(frame)[node]));
    }
    const half = (this.width - 12) / 2, room = isLine ? this.width - this.margin : half / this.columns >= 24 ? half : this.width;
    const side = Math.min(room / this.columns, 36, TALLEST / this.rows, isLine ? 36 : Math.max(340 / Math.max(this.columns, this.rows), 7));
    this.side = side >= 1 ? Math.floor(side) : side;
    this.height = this.frames ? Math.min(this.side < LEGIBLE ? Math.max(this.side, 3) : this.side, Math.max(420 / this.rows, 14)) : isLine ? Math.max(this.side, 24) : this.side;
    const [across, down] = [this.margin + this.columns * this.side, this.rows * this.height];
    this.canvas = make("canvas", { width: across * devicePixelRatio, height: down * devicePixelRatio, tabIndex: 0, role: "img" });
    this.canvas.ariaLabel = `${panel.role} ${panel.label}. The arrow keys pick a cell.`;
    this.canvas.style.width = `${across}px`;
    const title = make("figcaption", {}, make("span", { className: `role ${panel.role}` }, panel.role), ` ${panel.label}`);
    title.append(make("small", {}, [this.slot && `slot ${this.slot} of each cell`, this.lowEnd()].filter(Boolean).join(", ")));
    this.figure = make("figure", {}, title, this.canvas, this.key());
    if (isLine && !this.frames) this.figure.style.width = "100%";
    else Object.assign(this.figure.style, { width: `${Math.max(across, 130)}px`, alignSelf: "end" });
  }

  lowEnd() {
    const [first, last] = [this.array.start, this.array.end - 1].map(node => this.grid.indexOf(node));
    if (this.panel.style !== "number" || first < 0 || last < 0 || first === last) return "";
    const across = (last % this.columns) - (first % this.columns);
    return `lowest digit at the ${across ? (across > 0 ? "left" : "right") : last > first ? "top" : "bottom"}`;
  }

  key() {
    const { texts } = this.panel, stride = Math.ceil(texts.length / MOST_KEYS);
    const codes = [...new Map(texts.map((text, code) => [text, code])).values()].filter((_, k) => k % stride === 0);
    codes.sort((a, b) => this.panel.shades[a] - this.panel.shades[b]);
    return this.side >= LEGIBLE ? "" : make("div", { className: "key" }, ...codes.map(code => swatch("span", this.panel, code)));
  }

  /** Return the node in a row and a column, or 0. A chart has no span below its diagonal. */
  nodeAt(row, column) {
    return this.isChart && row > column ? 0 : this.grid[(this.frames ? 0 : row * this.columns) + column];
  }

  draw(frame, outlines) {
    const pen = this.canvas.getContext("2d"), state = this.timeline.at(frame), { side, height, margin, panel } = this;
    const gap = side > 5 ? 1 : 0, unit = Math.min(side, height);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, margin + this.columns * side, this.rows * height);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    const write = (text, ink, x, y) => {
      Object.assign(pen, { fillStyle: ink, font: `${unit * (text.length > 1 ? 0.55 : 0.72)}px system-ui` });
      if (side >= LEGIBLE) pen.fillText(text, x + (side - gap) / 2, y + height / 2, side - 2);
    };
    for (let row = 0; row < this.rows; row++) {
      for (let column = 0; column < this.columns; column++) {
        const node = this.nodeAt(row, column), [x, y] = [margin + column * side, row * height];
        const value = !this.frames ? state[node] : this.frames[row] <= frame ? this.history[row][column] : NaN;
        const code = node ? codeOf(this.array, value) : -1;
        pen.fillStyle = code >= 0 ? colourOf(panel.shades[code]) : node ? PENDING : EMPTY;
        pen.fillRect(x, y, side - gap, height - gap);
        if (code >= 0) write(panel.style === "verdict" ? MARKS[panel.texts[code]] : panel.texts[code], inkOf(panel.shades[code]), x, y);
        if (this.isChart && row === column + 1) write(model.panels[0].texts[state[2 + column]] ?? "", "#8a5a00", x, y);
      }
    }
    Object.assign(pen, { textAlign: "right", font: "11px system-ui", fillStyle: "#55606e" });
    for (let row = 0; this.frames && row < this.rows; row += Math.ceil(13 / height)) {
      pen.fillText(`tick ${this.frames[row] * this.timeline.stride}`, margin - 4, Math.max((row + 0.5) * height, 6), margin - 4);
    }
    for (const { row, column, colour } of outlines) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: unit > 8 ? 3 : 1.5 });
      pen.strokeRect(margin + column * side + 1, row * height + 1, side - gap - 2, height - gap - 2);
    }
  }

  /** Return the row and the column under a pointer. */
  under(event) {
    const box = this.canvas.getBoundingClientRect(), scale = (this.margin + this.columns * this.side) / box.width;
    const column = ((event.clientX - box.left) * scale - this.margin) / this.side;
    return this.clipped(Math.floor(((event.clientY - box.top) * scale) / this.height), Math.floor(column));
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
