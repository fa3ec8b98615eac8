// The rubric beside an answer, and the box in which an item is added or changed.
import { $ } from "./page.js";
import { currentItems, setItem, sheet } from "./sheet.js";

const form = $("#editor form");
let drawn = "";

export const shown = (number) => String(Math.round(number * 1e4) / 1e4);

/** A number as people type it, with a point or a comma. NaN for anything else. */
export function readNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

export function drawRubric(ticks, onTick, onEdit) {
  const list = $("#rubric");
  if (!list) return;
  const items = currentItems();
  // Drawn again only when it has changed, so that the focus stays where it is.
  if (drawn !== (drawn = JSON.stringify([items, sheet.phrases]))) {
    list.replaceChildren(...items.map(([id, item], n) => line(id, item, n, onTick, onEdit)));
  }
  const sum = items.reduce((total, [, item]) => total + Math.max(item.points, 0), 0);
  $("#sum").hidden = !sum || Math.abs(sum - sheet.points) < 1e-4;
  $("#sum").textContent = `The items add up to ${shown(sum)}, not ${sheet.points}.`;
  for (const box of list.querySelectorAll("input")) box.checked = ticks.includes(box.value);
}

function line(id, item, n, onTick, onEdit) {
  const li = $("#item").content.cloneNode(true);
  const digit = (n + 1) % 10;
  $("input", li).value = id;
  $("input", li).onchange = () => onTick(id);
  $("kbd", li).textContent = n < 10 ? digit : n < 20 ? `⇧${digit}` : "";
  if (Object.hasOwn(sheet.phrases, item.text)) $("span", li).innerHTML = sheet.phrases[item.text];
  else $("span", li).textContent = item.text;
  $("b", li).textContent = (item.points < 0 ? "−" : "+") + shown(Math.abs(item.points));
  $("button", li).ariaLabel = `Edit item ${n + 1}`;
  $("button", li).onclick = () => onEdit(id);
  return li;
}

/** Open the box for an item or, with no id, a new one. `ended` gets what to tell the TA. */
export function editItem(id, ended) {
  const item = sheet.items.get(id);
  const having = sheet.rows.filter(({ state }) => state.status === "marked" && state.ticks.includes(id));
  const free = having.filter((row) => row.state.score !== null && !row.state.deductions.includes(id)).length;
  const effect = `Answers rescored: ${having.length - free}.` +
    (free ? ` Answers that keep their free score: ${free}.` : "");
  const { text, points, cancel, drop } = form.elements;
  const close = (said) => {
    $("#editor").close();
    ended(said);
  };
  text.value = item?.text ?? "";
  points.value = item ? shown(item.points) : "1";
  drop.hidden = !item;
  $("#affected").textContent = item ? `Answers that have this item: ${having.length}.` : "";
  form.oninput = () => {
    const fits = Math.abs(readNumber(points.value)) <= sheet.points;
    points.setCustomValidity(fits ? "" : `Type a number from ${-sheet.points} to ${sheet.points}.`);
    text.setCustomValidity(text.value.trim() ? "" : "Say what the answer does.");
  };
  form.oninput();
  form.onsubmit = (event) => {
    event.preventDefault();
    const isKept = item && points.value === shown(item.points);
    const after = { text: text.value.trim(), points: isKept ? item.points : readNumber(points.value) };
    setItem(id ?? crypto.randomUUID(), after);
    close(item ? `The item is changed. ${effect}` : "The item is added. Answers that were marked without it come round again.");
  };
  drop.onclick = () => {
    setItem(id, null);
    close(`The item is removed. ${effect}`);
  };
  cancel.onclick = () => close("");
  $("#editor").showModal();
  text.select();
}
