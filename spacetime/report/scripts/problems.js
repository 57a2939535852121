// Inputs from text, and answers as text, in the forms that `spacetime run` has.

const valueOf = (array, code) => array.values[0] + array.values[2] * code;
const quoted = text => `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`;

const without = (candidates, symbols) => [...candidates].filter(mark => !symbols.has(mark));
const integerText = value => (Number.isFinite(value) ? `${value}` : value > 0 ? "inf" : "-inf");

function readInteger(token) {
  const text = token.replace("−", "-").replace("∞", "inf").toLowerCase();
  if (/^[-+]?inf(inity)?$/.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  if (!/^[-+]?\d{1,30}(\.0*)?$/.test(text)) return NaN;
  if (Math.abs(+text) > MAGNITUDE) throw new InputError(`${quoted(token)} passes 2**52, which is the page’s limit. Use spacetime run.`);
  return +text;
}

function tokensOf(array, text) {
  if (!array.symbols) {
    if (/(^|,)\s*,\s*[^,\s]/.test(text) || /\t *\t/.test(text.trim())) throw new InputError(`${array.name} has an empty value.`);
    return text.match(/[^,\s]+/g) ?? [];
  }
  if (array.has_words) {
    const words = [...array.symbols].sort((a, b) => b.length - a.length);
    const escaped = words.map(word => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return text.match(new RegExp([...escaped, "\\S+"].join("|"), "g")) ?? [];
  }
  return [...(array.has_letters ? text : text.toLowerCase())];
}

function readRow(array, text) {
  if (array.style === "verdict" && /^(accept|reject)$/.test(text)) return [+(text === "accept")];
  return tokensOf(array, text).map((token, place) => {
    const value = !array.values ? readInteger(token) : array.symbols ? valueOf(array, array.symbols.indexOf(token)) : `${+token}` === token ? +token : NaN;
    if (holds(array, value)) return value;
    throw new InputError(
      `${quoted(token)}, symbol ${place + 1} of ${quoted(text)}, is outside the alphabet of ${array.name}, ${array.alphabet}.`,
    );
  });
}

/** Return {extent, values}. Rows are parted by slashes. */
function readArray(array, text, axes = array.shape.length) {
  if (axes <= 1) {
    const values = readRow(array, text);
    if (array.style === "number" && !values.length) throw new InputError(`${array.name} is empty, and must be a number.`);
    if (!axes && values.length !== 1) throw new InputError(`${array.name} must be one symbol.`);
    return { extent: axes ? [values.length] : [], values: array.style === "number" ? values.reverse() : values };
  }
  const rows = text.split("/".repeat(axes - 1)).map(row => readArray(array, row, axes - 1));
  const odd = rows.findIndex(row => `${row.extent}` !== `${rows[0].extent}`);
  if (odd >= 0) throw new InputError(`The rows of ${array.name} differ in length: see row ${odd + 1}.`);
  return { extent: [rows.length, ...rows[0].extent], values: rows.flatMap(row => row.values) };
}

/** Reads the boxes as `files/fields.py` reads a line with a lone input, or else a table's cells. */
class BoxReader {
  constructor(inputs, isRecognition) {
    this.symbols = new Set(inputs.flatMap(array => [...(array.symbols ?? [","]).join("")]));
    Object.assign(this, { isLone: inputs.length === 1, isRecognition, quotes: without(`"'`, this.symbols) });
  }

  trimmed(text) {
    return this.symbols.has(" ") ? text : text.trim();
  }

  unquoted(text) {
    return text.length > 1 && text[0] === text.at(-1) && this.quotes.includes(text[0]) ? text.slice(1, -1) : text;
  }

  /** Return a lone input that is spelt out, as in 1,0,1, in one piece. */
  joined(array, line) {
    const marks = without(array.has_words ? ",;" : ",;\t", this.symbols);
    const bare = this.quotes.reduce((text, quote) => text.replace(new RegExp(`${quote}[^${quote}]*${quote}`, "g"), quote), line).trim();
    const mark = array.symbols && marks.find(mark => bare.includes(mark));
    if (!mark) return line;
    const cells = line.split(mark).map(cell => this.unquoted(this.trimmed(cell)));
    while (cells.length > 1 && !cells.at(-1)) cells.pop();
    if (cells.length === 1 || (array.style !== "number" && cells.every(cell => [...cell].length === 1))) return cells.join("");
    throw new InputError(`${quoted(line)} has ${cells.length} parts, and ${array.name} is one ${array.style === "number" ? "number" : "word, whose symbols are one character each"}.`);
  }

  read(array, box) {
    const lines = box.replace(/^\n+|\n+$/g, "").split("\n"), line = lines.map(row => this.trimmed(row)).join("/");
    let text = this.unquoted(this.trimmed(this.isLone ? this.joined(array, line) : line));
    if (array.style === "number") {
      if (!array.has_letters) text = text.replace(/^(?:\+|(-))?([0-9]+)(?:\.00?)?$/, "$1$2");
      else if (/^\S( \S)+$/u.test(text) && !array.symbols.includes(" ")) text = text.replaceAll(" ", "");
    } else if (array.symbols && !array.has_words && !array.symbols.includes(" ")) {
      const parts = text.split(array.symbols.includes("\u00a0") ? " " : /[ \u00a0]+/);
      if (this.isRecognition || parts.every(part => [...part].length <= 1)) text = parts.join("");
    }
    return readArray(array, text);
  }
}

/** Return the first sizes at which the inputs have just these extents. */
function exactSizes(rule, extents) {
  const equations = rule.inputs.flatMap((array, k) => array.shape.map((length, axis) => [length, extents[k][axis]]));
  const most = 4 * Math.max(0, ...extents.flat()) + 4, sizes = new Map();
  const isMet = ([length, wanted]) => !namesIn(length).every(n => sizes.has(n)) || Math.max(evaluate(length, sizes), 0) === wanted;
  function search([name, ...rest]) {
    if (!equations.every(isMet)) return false;
    if (name === undefined) return true;
    for (let size = 0; size < most; size++) if (sizes.set(name, size) && search(rest)) return true;
    sizes.delete(name);
    return false;
  }
  return search(rule.sizes) ? sizes : null;
}

/** Return the least sizes that hold every input, for numbers that need leading zeros. */
function paddedSizes(rule, extents) {
  const sizes = new Map(rule.sizes.map(name => [name, 4 * Math.max(...extents.map(product)) + 4]));
  const fits = () => rule.inputs.every((array, k) => extentOf(array, sizes).every((n, axis) => n >= extents[k][axis]));
  for (const name of rule.sizes) {
    for (let stride = sizes.get(name); stride; ) {
      const size = sizes.get(name);
      if (size >= stride && sizes.set(name, size - stride) && fits()) continue;
      sizes.set(name, size);
      stride >>= 1;
    }
  }
  return sizes;
}

const readerFor = rule => new BoxReader(rule.inputs, rule.outputs.length === 1 && rule.outputs[0].style === "verdict");

function readProblem(rule, texts) {
  const inputs = rule.inputs.map((array, k) => readerFor(rule).read(array, texts[k])), extents = inputs.map(input => input.extent);
  const sizes = exactSizes(rule, extents) ?? paddedSizes(rule, extents);
  rule.inputs.forEach((array, k) => {
    const extent = extentOf(array, sizes), { values } = inputs[k];
    if (array.style === "number" && values.length <= product(extent)) {
      while (values.length < product(extent)) values.push(0);
    } else if (`${extent}` !== `${extents[k]}`) {
      throw new InputError(`These inputs do not fit together: ${array.name} has the shape ${extents[k].join(" × ")}, and would need ${extent.join(" × ")}.`);
    }
  });
  return { sizes, values: inputs.flatMap(input => input.values) };
}

function writeArray(array, values, extent, gap = "/") {
  if (array.style === "verdict") return values[0] ? "accept" : "reject";
  if (extent.length > 1) {
    const width = product(extent.slice(1));
    const rows = Array.from({ length: extent[0] }, (_, k) => writeArray(array, values.slice(k * width, (k + 1) * width), extent.slice(1), gap));
    return rows.join(gap.repeat(extent.length - 1));
  }
  let row = [...values].filter(value => array.style !== "blanks" || value !== array.values[1] - 1);
  if (array.style === "signed") return (row.pop() ? "-" : "") + writeArray({ ...array, style: "number" }, row, [row.length], gap);
  if (array.style === "number") row = row.slice(0, Math.max(row.findLastIndex(Boolean), 0) + 1).reverse();
  if (!array.symbols) return row.map(integerText).join(",");
  return row.map(value => array.symbols[codeOf(array, value)] ?? "?").join(array.has_words ? " " : "");
}
