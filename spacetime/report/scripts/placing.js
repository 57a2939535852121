// Where each element lies. A placement puts an element in every cell that its indices can reach.

const isLinear = expr => !Array.isArray(expr) || (["+", "-", "*"].includes(expr[0]) && expr.slice(1).every(isLinear));

/** Call `visit` with the parts' values, for all indices that put each part within its length. */
function solve(parts, lengths, sizes, visit) {
  const names = [...new Set([...sizes.keys(), ...parts.flatMap(namesIn)])], values = [...sizes.values()];
  const reach = 2 * [...lengths, ...values].reduce((a, b) => a + b, 4);
  const tests = parts.map((part, k) => ({
    at: compile(part, names),
    length: lengths[k],
    isLinear: isLinear(part),
    last: Math.max(-1, ...namesIn(part).map(name => names.indexOf(name))),
  }));
  const isWithin = test => test.at(values) >= 0 && test.at(values) < test.length;
  function search(depth) {
    if (!tests.every(test => test.last >= depth || isWithin(test))) return;
    if (depth === names.length) return visit(tests.map(test => test.at(values)));
    let [low, high] = [-reach, reach];
    for (const test of tests.filter(test => test.last === depth && test.isLinear)) {
      const [zero, one] = [0, 1].map(value => ((values[depth] = value), test.at(values)));
      const ends = [-zero, test.length - 1 - zero].map(end => end / (one - zero));
      if (one !== zero) [low, high] = [Math.max(low, Math.ceil(Math.min(...ends))), Math.min(high, Math.max(...ends))];
    }
    for (let value = low; value <= high; value++) {
      values[depth] = value;
      search(depth + 1);
    }
  }
  search(sizes.size);
}

/** Return the array's {shape, copies}, where a copy is [element, cell]. With no layout, it is its own lattice. */
function place(layout, array, sizes, isOutput) {
  let copies = [];
  const shape = layout ? extentOf(layout, sizes) : [], name = array.host ?? array.name;
  if (layout?.placements && product(shape) <= model.limits.elements) {
    const axes = array.extent.length;
    for (const { parts } of layout.placements.filter(placement => placement.array === name)) {
      solve(parts, [...array.extent, ...shape], sizes, found =>
        copies.push([rowNumber(found.slice(0, axes), array.extent), rowNumber(found.slice(axes), shape)]),
      );
    }
  } else if (layout?.sizes?.every(([size, value]) => sizes.get(size) === value)) {
    copies = new Map(layout.copies).get(name);
  } else {
    return { shape: array.extent, isOwn: true, copies: Array.from({ length: array.end - array.start }, (_, k) => [k, k]) };
  }
  const seen = new Set(), isNew = key => !seen.has(key) && seen.add(key);
  copies = copies.filter(([element, cell]) => isNew(isOutput ? element : element * product(shape) + cell));
  return { shape, copies: copies.sort((a, b) => a[0] - b[0]) };
}

/** Return the pairs of cells that a neighbourhood map joins, if the layout is a line that has one. */
function linksOf(layout, sizes) {
  if (!layout?.neighbours) return null;
  const [count] = extentOf(layout, sizes), [name, ...formulas] = layout.neighbours;
  const maps = formulas.map(formula => compile(formula, [...sizes.keys(), name]));
  const pairs = Array.from({ length: count }, (_, cell) => maps.map(map => [cell, map([...sizes.values(), cell])])).flat();
  return { count, edges: pairs.filter(([cell, other]) => other >= 0 && other < count && other !== cell) };
}
