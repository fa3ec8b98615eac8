// Selects the reply to an answer from a sheet that Python worked out (authoring/book/sheets.py).
const Sheets = (() => {
  const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

  // As `as_number` reads one. Anything else, such as "1,5", is not guessed at.
  function numberIn(text) {
    const plain = text.replaceAll("−", "-").replace(/(\d)_(?=\d)/g, "$1").trim();
    return NUMBER.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : null;
  }

  function toNumber(sheet, text) {
    const number = numberIn(text);
    if (number === null) return sheet.unread;
    const range = sheet.ranges.find(([low, high]) => low <= number && number <= high);
    return range ? range[2] : sheet.otherwise;
  }

  // As `OwnWordsKey` tells a real attempt.
  function toWords(sheet, text) {
    if (["", "?"].includes(text.trim())) return sheet.blank;
    const words = [...new Set(text.toLowerCase().match(/[\p{L}\p{Nl}\p{No}]{2,}/gu))];
    if (words.length < sheet.min_words) return sheet.brief;
    const own = words.filter((word) => !sheet.prompt_words.includes(word));
    return own.length < sheet.min_new_words ? sheet.copied : sheet.model;
  }

  const toChoice = (sheet, places) => sheet.replies[places];
  const REPLY = { number: toNumber, words: toWords, choice: toChoice };

  return {
    // `given` is what was typed or, for a choice, the places of the options, as in "0,2".
    replyTo: (sheet, given) => REPLY[sheet.form](sheet, given),
    html: (places, fragments) => places.map((place) => fragments[place]).join(""),
  };
})();
