// The notation's expressions, with Python's integers: a number, a name or [operation, ...arguments].
// A value that is undefined, or too large for a double to hold exactly, is NaN.

class InputError extends Error {}

const MAGNITUDE = 2 ** 52, INFINITE = 2 ** 63, OVERFLOW = "passes 2**52, which is the page’s limit, or is undefined. Use spacetime run";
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
  "**": (a, b) => (b > 64 && Math.abs(a) > 1 ? NaN : Number(BigInt(a) ** BigInt(Math.max(b, 0)))),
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

const TAKES_INFINITY = ["+", "-", "*", "==", "!=", "<", "<=", ">", ">=", "minimum", "maximum"];

function checked(name) {
  const operation = OPERATIONS[name], takesInfinity = TAKES_INFINITY.includes(name);
  return (a, b) => {
    if (!Number.isFinite(a + b)) return takesInfinity && !Number.isNaN(a) && !Number.isNaN(b) ? operation(a, b) : NaN;
    const value = operation(a, b);
    return Math.abs(value) <= MAGNITUDE ? value : NaN;
  };
}

/** Return a function of an array that holds the values of `names`. `own` compiles other operations. */
function compile(expr, names, own = {}) {
  if (typeof expr === "number") {
    const value = Math.abs(expr) >= INFINITE ? expr * Infinity : Math.abs(expr) > MAGNITUDE ? NaN : expr;
    return () => value;
  }
  if (typeof expr === "string") {
    const place = names.indexOf(expr);
    return values => values[place];
  }
  if (Object.hasOwn(own, expr[0])) return own[expr[0]](...expr.slice(1));
  const isTable = expr[0] === "entry", args = expr.slice(isTable ? 2 : 1).map(arg => compile(arg, names, own));
  if (isTable) {
    return values => {
      let entry = expr[1].table;
      for (const arg of args) {
        const index = arg(values);
        if (Number.isNaN(index)) return NaN;
        entry = entry?.[index];
      }
      return entry ?? 0;
    };
  }
  if (expr[0] === "where") {
    return values => {
      const condition = args[0](values);
      return Number.isNaN(condition) ? NaN : args[condition ? 1 : 2](values);
    };
  }
  if (expr[0] === "abs") return values => Math.abs(args[0](values));
  const operation = checked(expr[0]);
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

/** Return whether the value is in the array's alphabet. An array of integers has no `values`. */
const holds = (array, value) => (array.values ? codeOf(array, value) >= 0 : value >= (array.least ?? -Infinity));

/** Return the value's rank in the array's alphabet, or -1. */
function codeOf(array, value) {
  const [first, end, step] = array.values;
  return value >= first && value < end && (value - first) % step === 0 ? (value - first) / step : -1;
}
