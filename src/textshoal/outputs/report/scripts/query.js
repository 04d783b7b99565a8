// @ts-check
// What a search finds. It follows the rule of `text/queries.py`, and both are tested on the same cases.

const LONGEST_QUERY = 300;
const SHORTEST_STEM = 3;
const MARKS = "\\u0300-\\u036f\\u0591-\\u05c7\\u064b-\\u0652";
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const SPACED_LETTER = `(?!${UNSPACED.source})[\\p{L}\\p{N}]`;
const FOLDABLE = /[\u00e0-\u024f\u1e00-\u1eff’‘ʼ`´أإآ]/g;
/** @type {Record<string, string>} */
const PLAIN_LETTERS = { ı: "i", ł: "l", đ: "d", ø: "o", "’": "'", "‘": "'", ʼ: "'", "`": "'", "´": "'" };

/**
 * Lower a text and take off its accents, letter for letter, so that places stay.
 * @param {string} text
 */
export function folded(text) {
  const lower = text.replaceAll("İ", "i").toLowerCase();
  return lower.replace(FOLDABLE, (letter) => PLAIN_LETTERS[letter] ?? letter.normalize("NFD")[0]);
}

/**
 * Return a pattern for each word and quoted phrase. A folded text must match them all.
 * @param {string} query
 */
export function patternsOf(query) {
  const pieces = query.slice(0, LONGEST_QUERY).split(/["“”„]/);
  return pieces.flatMap((piece, at) => {
    const isQuoted = at % 2 === 1;
    const phrases = isQuoted ? [plainPhrase(piece)] : plainPhrase(piece).split(" ");
    return phrases.filter((phrase) => /[^* ]/.test(phrase)).map((phrase) => patternOf(phrase, isQuoted));
  });
}

/**
 * Fold a phrase, with one space between its words and no more than one star in a row or two in all.
 * @param {string} phrase
 */
function plainPhrase(phrase) {
  const unmarked = folded(phrase).replace(new RegExp(`[${MARKS}]`, "g"), "");
  const pieces = unmarked.trim().replace(/\s+/g, " ").split(/\*+/);
  return pieces.slice(0, 3).join("*") + pieces.slice(3).join("");
}

/**
 * @param {string} phrase
 * @param {boolean} isExact
 */
function patternOf(phrase, isExact) {
  const word = phrase.replace(/^[* ]+/, "");
  const letters = [...word];
  let start = "";
  if (word === phrase && isBound(letters[0])) {
    start = `(?<!${SPACED_LETTER}|[${MARKS}])${isExact ? "" : prefixesOf(letters[0])}`;
  }
  const end = isBound(letters[letters.length - 1]) ? `(?![${MARKS}]*${SPACED_LETTER})` : "";
  if (isExact) return new RegExp(start + spelt(word) + end, "u");
  const whole = start + withEndings(word) + end;
  if (letters.length < SHORTEST_STEM) return new RegExp(whole, "u");
  return new RegExp(`${whole}|${spelt(word)}(?<=#[\\p{L}\\p{N}_]+)`, "u");
}

/** @param {string} letter */
function prefixesOf(letter) {
  if (/\p{sc=Hebrew}/u.test(letter)) return `(?:[ובכלמשה][${MARKS}]*){0,3}`;
  if (/\p{sc=Arabic}/u.test(letter)) return `(?:[وفبكلا][${MARKS}]*){0,3}`;
  return "";
}

/** @param {string} word */
function withEndings(word) {
  if (word.length < SHORTEST_STEM || /[^a-z]/.test(word)) return spelt(word);
  const stem = spelt(word.slice(0, -1));
  const last = word.slice(-1);
  if (last === "e") return `${stem}(?:ing|${spelt(last)}(?:s|d|ly)?)`;
  if (last === "y") return `${stem}(?:ie[sd]|ily|y(?:s|ed|ing)?)`;
  return `${stem}${spelt(last)}(?:e?s|${last}?(?:ed|ing)|ly)?`;
}

/** @param {string} word */
function spelt(word) {
  const patterns = [...word].map((letter) => {
    if (letter === " ") return "\\s+";
    if (letter === "*") return `[\\p{L}\\p{N}_${MARKS}]*`;
    return `${letter.replace(/[.+?^$|(){}[\]\\/]/, "\\$&")}[${MARKS}]*`;
  });
  return patterns.join("");
}

/**
 * Say whether a word that starts or ends with this letter has a space or a mark beside it.
 * @param {string} letter
 */
function isBound(letter) {
  return /[\p{L}\p{N}]/u.test(letter) && !UNSPACED.test(letter);
}
