// Brings a lesson's questions to life, with the answers that the reader gave before.
(() => {
  const { element, button, answerForm, wording } = Controls;
  const PREDICTION = "Choose your prediction. The first choice stands.";

  function ask(box, question, number) {
    const { name, lesson, versions, fragments, variable, is_final: isFinal } = question;
    const { sheet, prompt } = versions[number];
    const save = (fields) => ReaderRecord.saveAnswer(name, { lesson, version: number, ...fields });
    const label = isFinal ? "Your prediction" : "Your answer";
    const answer = answerForm({ sheet, fragments, variable, label }, (given, { status }) => {
      if (status !== "not started") save({ given, status });
      if (!isFinal) return;
      answer.close();
      answer.card.focus();
    });
    if (isFinal) answer.card.append(element("p", { className: "book-note" }, PREDICTION));
    if (sheet.form === "words") {
      answer.form.addEventListener("input", ({ target }) => save({ draft: target.value }));
    }
    box.replaceChildren(wording(Sheets.html(prompt, fragments)), answer.form);
    if (versions.length > 1) box.append(anotherVersion(box, question, number));
    restore(answer, question, number);
  }

  function anotherVersion(box, question, number) {
    function onclick() {
      ask(box, question, (number + 1) % question.versions.length);
      box.firstChild.focus();
    }
    return element("p", {}, button("Another version", { onclick }));
  }

  function restore(answer, { name, versions, is_final: isFinal }, number) {
    const { version, given, status, draft } = ReaderRecord.answers()[name] ?? {};
    if (version !== number) return;
    // An answer that would now get another verdict was given to an earlier form of the question.
    if (status && Sheets.replyTo(versions[number].sheet, given)?.status === status) {
      answer.show(given);
      if (isFinal) answer.close();
    }
    if (draft !== undefined) answer.fill(draft);
  }

  for (const data of document.querySelectorAll(".book-answer > script")) {
    const question = JSON.parse(data.textContent);
    const last = ReaderRecord.answers()[question.name]?.version;
    ask(data.parentElement, question, last in question.versions ? last : 0);
  }

  document.getElementById("book-forget")?.addEventListener("click", ({ target }) => {
    if (!confirm("Erase your answers and your practice record? This cannot be undone.")) return;
    ReaderRecord.erase();
    target.textContent = "Erased";
  });
})();
