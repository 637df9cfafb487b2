/** The function of C's math library that has this name. A final `f` marks the float32 version. */
const cFunction = (name) => C_MATH[name] ?? Math[name] ?? cFunction(name.slice(0, -1));

// These are the ones that `Math` lacks, or defines in another way.
const C_MATH = {
  erf: (x) => (Math.abs(x) < 2 ? erfSeries(x) : Math.sign(x) * (1 - erfcFraction(Math.abs(x)))),
  erfc: (x) => (x < 2 ? 1 - C_MATH.erf(x) : erfcFraction(x)),
  exp2: (x) => 2 ** x,
  fabs: Math.abs,
  fmax: (x, y) => (x > y || Number.isNaN(y) ? x : y),
  fmin: (x, y) => (x < y || Number.isNaN(y) ? x : y),
  fmod: (x, y) => x % y,
  ldexp: (x, power) => x * 2 ** (power >> 1) * 2 ** (power - (power >> 1)),
  lgamma,
  nextafter: (x, y) => nextAfter(x, y, Float64Array, BigInt64Array, BigInt),
  nextafterf: (x, y) => nextAfter(x, y, Float32Array, Int32Array, Number),
  pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
  tgamma,
};

function erfSeries(x) {
  let sum = 0;
  for (let n = 0, term = x; n < 40; n++, term *= (2 * x * x) / (2 * n + 1)) sum += term;
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

/** Laplace's continued fraction, which converges quickly from 2 upwards. */
function erfcFraction(x) {
  let fraction = x;
  for (let n = 80; n > 0; n--) fraction = x + n / 2 / fraction;
  return Math.exp(-x * x) / Math.sqrt(Math.PI) / fraction;
}

/** Stirling's series, after the argument is reflected or stepped up to where that is accurate. */
function lgamma(x) {
  if (Math.abs(x) === Infinity) return Infinity;
  if (x === 1 || x === 2) return 0;
  if (x <= 0) return Math.log(Math.PI / Math.abs(Math.sin(Math.PI * (x % 1)))) - lgamma(1 - x);
  if (x < 15) return lgamma(x + 1) - Math.log(x);
  const factors = [1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12];
  const series = factors.reduce((sum, factor) => sum / (x * x) + factor) / x;
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

function tgamma(x) {
  if (x === 0) return 1 / x;
  if (x < 0) return x % 1 ? Math.PI / (Math.sin(Math.PI * (x % 2)) * tgamma(1 - x)) : NaN;
  // A game may well round a factorial down, so those are exact.
  return Number.isInteger(x) && x > 1 && x < 172 ? (x - 1) * tgamma(x - 1) : Math.exp(lgamma(x));
}

/** Floats of one sign are in the same order as the integers that have their bits. */
function nextAfter(x, y, Floats, Integers, integer) {
  if (!(x < y || x > y)) return Number.isNaN(x) ? x : y;
  const floats = Floats.of(x || Math.sign(y) * 0);
  new Integers(floats.buffer)[0] += integer(x === 0 || x > 0 === y > x ? 1 : -1);
  return floats[0];
}
