// A chance from 0 to 1 as players read it: as it is, or as a margin or a return. See scales.py.

import { percent } from "./dom.js";

export function onScale({ name, low, high }, chance) {
  if (name === "chance") return percent(chance);
  const figure = (low + chance * (high - low)).toFixed(name === "margin" ? 1 : 2);
  return figure < 0 ? figure : `+${figure.replace("-", "")}`;
}
