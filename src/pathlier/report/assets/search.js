// Matching what a reader types to names that collections spell in their own way.

const GREEK = { α: "alpha", β: "beta", γ: "gamma", δ: "delta", κ: "k" };

// Without case, accents, punctuation, doubled letters or British vowels: "TGF-β signalling" is three words.
function searchWords(text) {
  return text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[αβγδκ]/g, (letter) => GREEK[letter])
    .replace(/[ao]e/g, "e")
    .replace(/([a-z])\1/g, "$1")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

class NameIndex {
  constructor(names) {
    this.names = names.map((name) => searchWords(name).join(""));
  }

  // For each name: 2 if it ends with all that was typed, 1 if it holds each word, and otherwise 0.
  match(typed) {
    const words = searchWords(typed);
    const whole = words.join("");
    return this.names.map((name) => words.every((word) => name.includes(word)) + name.endsWith(whole));
  }
}
