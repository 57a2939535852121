// The notation's expressions, with Python's integers: a number, a name or [operation, ...arguments].

class InputError extends Error {}

const remainder = (a, b) => (b ? ((a % b) + b) % b : 0);
const quotient = (a, b) => (b ? (a - remainder(a, b)) / b : 0);
// JavaScript's own bit operations keep only 32 bits.
const onBits = how => (a, b) => ((a | 0) === a && (b | 0) === b ? how(a, b) : Number(how(BigInt(a), BigInt(b))));

const OPERATIONS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "//": quotient,
  "%": remainder,
  "**": (a, b) => Number(BigInt(a) ** BigInt(Math.max(b, 0))),
  "<<": (a, b) => a && a * 2 ** Math.max(b, 0),
  ">>": (a, b) => Math.floor(a / 2 ** Math.min(Math.max(b, 0), 64)),
  "&": onBits((a, b) => a & b),
  "|": onBits((a, b) => a | b),
  "^": onBits((a, b) => a ^ b),
  "==": (a, b) => +(a === b),
  "!=": (a, b) => +(a !== b),
  "<": (a, b) => +(a < b),
  "<=": (a, b) => +(a <= b),
  ">": (a, b) => +(a > b),
  ">=": (a, b) => +(a >= b),
  minimum: Math.min,
  maximum: Math.max,
};

/** Return a function of an array that holds the values of `names`. */
function compile(expr, names) {
  if (typeof expr === "number") return () => expr;
  if (typeof expr === "string") {
    const place = names.indexOf(expr);
    return values => values[place];
  }
  const isTable = expr[0] === "entry", args = expr.slice(isTable ? 2 : 1).map(arg => compile(arg, names));
  if (isTable) {
    return values => {
      let entry = expr[1].table;
      for (const arg of args) entry = entry?.[arg(values)];
      return entry ?? 0;
    };
  }
  if (expr[0] === "where") return values => args[args[0](values) ? 1 : 2](values);
  if (expr[0] === "abs") return values => Math.abs(args[0](values));
  const operation = OPERATIONS[expr[0]];
  return args.reduce((left, right) => values => operation(left(values), right(values)));
}

const namesIn = expr => (typeof expr === "string" ? [expr] : Array.isArray(expr) ? expr.slice(1).flatMap(namesIn) : []);
const evaluate = (expr, sizes) => compile(expr, [...sizes.keys()])([...sizes.values()]);
const extentOf = (array, sizes) => array.shape.map(length => Math.max(evaluate(length, sizes), 0));
const product = lengths => lengths.reduce((a, b) => a * b, 1);
const rowNumber = (index, extent) => index.reduce((number, k, axis) => number * extent[axis] + k, 0);

function indexOf(number, extent) {
  return extent.map((length, axis) => Math.floor(number / product(extent.slice(axis + 1))) % length);
}

/** Return the value's rank in the array's alphabet, or -1. */
function codeOf(array, value) {
  const [first, end, step] = array.values;
  return value >= first && value < end && (value - first) % step === 0 ? (value - first) / step : -1;
}
