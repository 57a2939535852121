// Inputs from text, and answers as text, in the forms that `spacetime run` has.

const valueOf = (array, code) => array.values[0] + array.values[2] * code;
const quoted = text => `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`;

function tokensOf(array, text) {
  if (!array.symbols) {
    if (/(^|,)\s*,\s*[^,\s]/.test(text)) throw new InputError(`${array.name} has an empty value.`);
    return text.match(/[^,\s]+/g) ?? [];
  }
  if (array.has_words) {
    const words = [...array.symbols].sort((a, b) => b.length - a.length);
    const escaped = words.map(word => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return text.match(new RegExp([...escaped, "\\S+"].join("|"), "g")) ?? [];
  }
  const kept = array.symbols.includes(" ") ? text : array.style === "number" ? text.trim() : text.replaceAll(" ", "");
  return [...(array.has_letters ? kept : kept.toLowerCase())];
}

function readRow(array, text) {
  if (array.style === "verdict" && /^(accept|reject)$/.test(text)) return [+(text === "accept")];
  return tokensOf(array, text).map((token, place) => {
    const code = array.symbols ? array.symbols.indexOf(token) : /^-?\d+$/.test(token) ? codeOf(array, +token) : -1;
    if (code >= 0) return valueOf(array, code);
    throw new InputError(
      `${quoted(token)}, symbol ${place + 1} of ${quoted(text)}, is outside the alphabet of ${array.name}, ${array.alphabet}.`,
    );
  });
}

/** Return {extent, values}. Rows are parted by line breaks, or else by slashes. */
function readArray(array, text, axes = array.shape.length) {
  if (axes <= 1) {
    const values = readRow(array, text);
    if (array.style === "number" && !values.length) throw new InputError(`${array.name} is empty, and must be a number.`);
    if (!axes && values.length !== 1) throw new InputError(`${array.name} must be one symbol.`);
    return { extent: axes ? [values.length] : [], values: array.style === "number" ? values.reverse() : values };
  }
  const lines = text.replace(/^\n+|\n+$/g, ""), gap = (lines.includes("\n") ? "\n" : "/").repeat(axes - 1);
  const rows = lines.split(gap).map(row => readArray(array, row, axes - 1));
  const odd = rows.findIndex(row => `${row.extent}` !== `${rows[0].extent}`);
  if (odd >= 0) throw new InputError(`The rows of ${array.name} differ in length: see row ${odd + 1}.`);
  return { extent: [rows.length, ...rows[0].extent], values: rows.flatMap(row => row.values) };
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
  const holds = () => rule.inputs.every((array, k) => extentOf(array, sizes).every((n, axis) => n >= extents[k][axis]));
  for (const name of rule.sizes) {
    for (let stride = sizes.get(name); stride; ) {
      const size = sizes.get(name);
      if (size >= stride && sizes.set(name, size - stride) && holds()) continue;
      sizes.set(name, size);
      stride >>= 1;
    }
  }
  return sizes;
}

function readProblem(rule, texts) {
  const inputs = rule.inputs.map((array, k) => readArray(array, texts[k])), extents = inputs.map(input => input.extent);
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
  if (!array.symbols) return row.join(",");
  return row.map(value => array.symbols[codeOf(array, value)] ?? "?").join(array.has_words ? " " : "");
}
