// The buttons and boxes by which a sheet is answered.
const Controls = (() => {
  function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const button = (text, properties = {}) =>
    element("button", { className: "book-button", ...properties }, text);

  // Each of these returns its elements, and functions to read and to set the answer.
  function oneOf({ options }) {
    const buttons = options.map((option, place) => button(option, { value: place }));
    const set = (given) =>
      buttons.forEach((it) => it.setAttribute("aria-pressed", it.value === given));
    return { elements: buttons, read: (pressed) => pressed.value, set };
  }

  function allThatApply({ options }) {
    const ticks = options.map((_, place) => element("input", { type: "checkbox", value: place }));
    const labels = ticks.map((tick, place) =>
      element("label", { className: "book-button" }, tick, options[place]),
    );
    return {
      elements: [...labels, button("Check")],
      read: () => ticks.flatMap((tick) => (tick.checked ? [tick.value] : [])).join(","),
      set: (given) => ticks.forEach((tick) => (tick.checked = given.split(",").includes(tick.value))),
    };
  }

  function typed(box, label, action) {
    return {
      elements: [element("label", {}, label, box), button(action)],
      read: () => box.value,
      set: (given) => (box.value = given),
    };
  }

  function inputsFor(sheet, variable) {
    // A prompt says which name to set, so the controls stand after that name.
    const name = variable ? element("code", {}, `${variable} =`) : "";
    if (sheet.form === "choice") {
      const inputs = sheet.takes_several ? allThatApply(sheet) : oneOf(sheet);
      return { ...inputs, elements: [name, ...inputs.elements] };
    }
    if (sheet.form === "words") {
      const box = element("textarea", { rows: 6 });
      return typed(box, "Your explanation", "Compare with a model answer");
    }
    // A phone's number pad may have no minus sign, so this is a plain box.
    const box = element("input", { type: "text", autocomplete: "off", placeholder: "A number" });
    return typed(box, name || "Answer", "Check");
  }

  // A form for `sheet`, with a place for the card. `onAnswer` is given the answer and its reply.
  function answerForm({ sheet, fragments, variable, label }, onAnswer) {
    const inputs = inputsFor(sheet, variable);
    const fields = element("fieldset", { className: "book-controls" }, ...inputs.elements);
    const card = element("div", { tabIndex: -1 });
    const form = element("form", {}, fields, card);
    fields.setAttribute("aria-label", label);
    card.setAttribute("role", "status");

    function show(given) {
      const reply = Sheets.replyTo(sheet, given);
      inputs.set(given);
      card.innerHTML = Sheets.html(reply.html, fragments);
      return reply;
    }

    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const given = inputs.read(event.submitter);
      onAnswer(given, show(given));
    });
    return { form, card, show, fill: inputs.set, close: () => (fields.disabled = true) };
  }

  // A problem's wording. A figure of several panels scrolls, rather than shrink past reading.
  function wording(innerHTML) {
    const made = element("div", { innerHTML, tabIndex: -1 });
    for (const figure of made.querySelectorAll("img")) {
      const frame = element("div", { className: "book-wide" });
      figure.replaceWith(frame);
      frame.append(figure);
    }
    return made;
  }

  return { wording, element, button, answerForm };
})();
