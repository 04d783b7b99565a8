// @ts-check
// Writing numbers and dates.

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en", { maximumFractionDigits: 1 });
}

/** @param {number | null} share */
export function percent(share, digits = 1) {
  return share === null ? "–" : `${(100 * share).toFixed(digits)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Write a number with its sign. One that rounds to nothing has none.
 * @param {number | null} value
 * @param {number} digits
 */
export function signed(value, digits) {
  if (value === null) return "–";
  const size = Math.abs(value).toFixed(digits);
  if (Number(size) === 0) return size;
  return `${value < 0 ? "−" : "+"}${size}`;
}

/**
 * @param {number | null} low
 * @param {number | null} high
 * @param {number} digits
 */
export function signedRange(low, high, digits) {
  return low === null ? "–" : `${signed(low, digits)} to ${signed(high, digits)}`;
}

/** @param {string} date such as 2025-03-17 */
export function day(date) {
  return new Date(`${date}T12:00`).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
}

/** @param {string} word */
export function capitalised(word) {
  return word[0].toUpperCase() + word.slice(1);
}
