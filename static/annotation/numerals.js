// Reads a number as people type it, in any script. explainee/design/numerals.py follows the same rules.

// The Arabic decimal separator stays as it is, because it never groups thousands. An apostrophe only groups.
const STANDS_FOR = {
  "-": "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d\u30fc",
  "+": "\uff0b",
  ".": "\uff0e\u3002",
  ",": "\uff0c\u3001\u060c",
  "'": "\u2019\u066c\uff07 \u00a0\u2009\u202f\u3000",
};
const UNGROUPED = /^[+-]?(\d+[.,\u066b]?\d*|[.,\u066b]\d+)$/;
// In threes, or as in India: 12,34,567. The decimal mark must differ from the one that groups.
const GROUPED = /^([+-]?(?=[1-9]\d{0,2}([.,']))(?:\d{1,3}(?:\2\d{3})+|\d\d?(?:,\d\d)+,\d{3}))(?:(?!\2)[.,\u066b](\d*))?$/;
const MAX_CHARACTERS = 100;

const isDigit = (codePoint) => /\p{Nd}/u.test(String.fromCodePoint(codePoint));

// Returns the ASCII character that a digit or a mark stands for. Unicode lists each script's digits from 0 to 9.
export function plain(character) {
  const codePoint = character.codePointAt(0);
  if (!isDigit(codePoint)) return Object.keys(STANDS_FOR).find((mark) => STANDS_FOR[mark].includes(character)) ?? character;
  let before = 0;
  while (isDigit(codePoint - before - 1)) before += 1;
  return String(before % 10);
}

// Returns each number that the text can mean: none, one, or two, with the decimal fraction first.
export function readings(typed) {
  if ([...typed].length > MAX_CHARACTERS) return [];
  // Keyboards for right-to-left scripts add invisible marks of direction.
  const text = [...typed.replace(/\p{Cf}/gu, "").trim()].map(plain).join("");
  const found = UNGROUPED.test(text) ? [Number(text.replace(/[,\u066b]/, "."))] : [];
  const grouped = GROUPED.exec(text);
  if (grouped) found.push(Number(`${grouped[1].replaceAll(grouped[2], "")}.${grouped[3] || 0}`));
  return found;
}
