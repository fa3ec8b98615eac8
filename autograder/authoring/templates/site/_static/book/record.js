// The reader's answers and tries, kept in the browser.
const ReaderRecord = (() => {
  const KEY = `workbook:${document.querySelector('meta[name="book-title"]').content}`;
  let unsaved = null; // where the browser stores nothing, the record lasts as long as the page

  // It is read afresh each time, so that two tabs do not undo each other's work.
  function read() {
    const blank = { format: 1, answers: {}, tries: [] };
    try {
      return unsaved ?? { ...blank, ...JSON.parse(localStorage.getItem(KEY)) };
    } catch {
      return blank;
    }
  }

  function change(edit) {
    const record = read();
    edit(record);
    try {
      localStorage.setItem(KEY, JSON.stringify(record));
    } catch {
      unsaved = record;
    }
  }

  return {
    answers: () => read().answers,
    tries: () => read().tries,
    isKept: () => unsaved === null,
    saveAnswer: (name, fields) =>
      change(({ answers }) => (answers[name] = { ...answers[name], ...fields })),
    saveTry: (tried) => change(({ tries }) => tries.push(tried)),
    erase: () => change((record) => Object.assign(record, { answers: {}, tries: [] })),
  };
})();
