// Where to draw the cells of a tree or a graph, in units of about one edge.

const MOST_LINKED = 200, DEEPEST = 8, RELAXATIONS = 150;

function hopsFrom(start, around) {
  const hops = around.map(() => Infinity), pending = [start];
  hops[start] = 0;
  for (const here of pending) for (const there of around[here]) if (hops[there] === Infinity) (hops[there] = hops[here] + 1, pending.push(there));
  return hops;
}

/** Return each cell over the middle of its children, or null unless the cells are one shallow tree. */
function asTree(around) {
  const depths = hopsFrom(0, around), places = [];
  if (Math.max(...depths) > DEEPEST || around.flat().length !== 2 * around.length - 2) return null;
  let leaves = 0;
  (function visit(cell) {
    const below = around[cell].filter(child => depths[child] > depths[cell]).map(visit);
    places[cell] = [below.length ? (below[0] + below.at(-1)) / 2 : leaves++, depths[cell]];
    return places[cell][0];
  })(0);
  return places;
}

/** Return places whose distances are near the numbers of hops, by stress majorisation. */
function relaxed(around) {
  const hops = around.map((_, cell) => hopsFrom(cell, around)), far = Math.max(...hops.map(row => Math.max(...row.filter(Number.isFinite)))) / 2 + 1.5;
  const places = around.map((_, k) => [Math.cos, Math.sin].map(wave => (far + (k % 3) / 4) * wave((2 * Math.PI * k) / around.length)));
  for (let round = 0; round < RELAXATIONS && around.length > 1; round++) {
    places.forEach(([x, y], cell) => {
      const sum = [0, 0, 0];
      places.forEach(([u, v], other) => {
        if (other === cell) return;
        const wanted = Number.isFinite(hops[cell][other]) ? hops[cell][other] : far, weight = wanted ** -2, pull = wanted / (Math.hypot(x - u, y - v) || 1);
        [u + pull * (x - u), v + pull * (y - v), 1].forEach((part, k) => (sum[k] += weight * part));
      });
      places[cell] = [sum[0] / sum[2], sum[1] / sum[2]];
    });
  }
  return places;
}

function placesOf({ count, edges }) {
  const sets = Array.from({ length: count }, () => new Set());
  for (const [a, b] of edges) if (a !== b) (sets[a].add(b), sets[b].add(a));
  const around = sets.map(some => [...some].sort((a, b) => a - b)), places = asTree(around) ?? relaxed(around);
  const corner = [0, 1].map(axis => Math.min(...places.map(place => place[axis])));
  return places.map(place => place.map((part, axis) => part - corner[axis]));
}

/** An array on cells that are joined by links. To the keyboard they are one row. */
class NetworkPicture extends Picture {
  measure() {
    const places = (this.timeline.links.places ??= placesOf(this.timeline.links)), border = 26;
    const [across, down] = [0, 1].map(axis => Math.max(...places.map(place => place[axis])));
    const unit = Math.min(this.timeline.links.isDirected === undefined ? 48 : 84, (Math.min(this.width, 900) - 2 * border) / across);
    const rise = Math.max(unit, Math.min(48, 420 / down));
    this.points = places.map(([x, y]) => [border + x * unit, border + y * rise]);
    this.side = Math.min(32, 0.85 * unit);
    return [across * unit + 2 * border, down * rise + 2 * border];
  }

  paint(pen, frame, outlines) {
    const { points, panel } = this, radius = this.side / 2, state = this.timeline.at(frame);
    const circle = ([x, y], size) => (pen.beginPath(), pen.arc(x, y, size, 0, 2 * Math.PI));
    for (const edge of this.timeline.links.edges) this.link(pen, edge, radius);
    points.forEach((point, cell) => {
      const look = this.look(this.grid[cell], state[this.grid[cell]]);
      circle(point, radius);
      Object.assign(pen, { fillStyle: look.colour, strokeStyle: "#9aa5b3", lineWidth: 1 });
      (pen.fill(), pen.stroke());
      if (this.side < LEGIBLE) return;
      this.write(pen, look, ...point, this.side * 0.85);
      Object.assign(pen, { fillStyle: "#55606e", font: "10px system-ui" });
      if (panel.name !== "node" && this.side > 2 * LEGIBLE) pen.fillText(cell, point[0] - radius - 3, point[1] - radius + 1);
    });
    for (const { column, colour } of outlines) {
      circle(points[column], radius + 1);
      Object.assign(pen, { strokeStyle: colour, lineWidth: 3 }).stroke();
    }
  }

  link(pen, [tail, head, weight], radius) {
    const [[x, y], [u, v]] = [this.points[tail], this.points[head]], { isDirected } = this.timeline.links;
    const angle = Math.atan2(v - y, u - x), share = isDirected ? 0.6 : 0.5;
    let label = [x + share * (u - x), y + share * (v - y)];
    Object.assign(pen, { strokeStyle: "#7d8896", lineWidth: 1.3 }).beginPath();
    if (tail === head) pen.arc(...(label = [x + radius, y - radius]), radius * 0.6, 0, 2 * Math.PI);
    else {
      const tip = [u - radius * Math.cos(angle), v - radius * Math.sin(angle)];
      (pen.moveTo(x, y), pen.lineTo(...tip));
      for (const turn of isDirected ? [-0.45, 0.45] : []) (pen.moveTo(...tip), pen.lineTo(tip[0] - 9 * Math.cos(angle + turn), tip[1] - 9 * Math.sin(angle + turn)));
    }
    pen.stroke();
    if (!model.rule.reads_weights || this.side < LEGIBLE) return;
    Object.assign(pen, { font: "12px system-ui", strokeStyle: "#fff", lineWidth: 4, fillStyle: "#8a5a00" });
    (pen.strokeText(weight, ...label), pen.fillText(weight, ...label));
  }

  placeAt(x, y) {
    const distances = this.points.map(([u, v]) => Math.hypot(u - x, v - y));
    return { row: 0, column: distances.indexOf(Math.min(...distances)) };
  }
}
