// One question's marks and rubric: the server's, with the changes that are still on their way.
import { $ } from "./page.js";
import * as outbox from "./outbox.js";

const { notebook, exercise, points, written } = $("#question").dataset;
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const done = []; // this tab's changes, for undo
let activity = 0; // grows whenever a sheet that is being fetched could be out of date

export const sheet = {
  points: Number(points),
  written: written === "true",
  rows: [],
  items: new Map(),
  phrases: {},
  version: -1,
  onLoad: () => {},
};

export function address(path, more = {}) {
  return `/${path}?${new URLSearchParams({ notebook, exercise, ...more })}`;
}

export const currentItems = () => [...sheet.items].filter(([, item]) => item);
export const isUndecided = (row) => ["open", "outdated"].includes(row.state.status);
export const lacksAnItem = (row) => row.state.unseen.length > 0;
export const canUndo = () => done.length > 0;

export function scoreOf({ state, automatic }) {
  if (state.status !== "marked") return state.status === "outdated" ? null : automatic;
  const counted = state.score === null ? state.ticks : (state.deductions ?? []);
  if (!counted.length) return state.score ?? 0;
  const total = counted.reduce((sum, id) => sum + (sheet.items.get(id)?.points ?? 0), state.score ?? 0);
  return Math.min(Math.max(total, 0), sheet.points);
}

export async function load() {
  const started = activity;
  const response = await fetch(address("sheet")).catch(() => null);
  if (!response?.ok) return; // the next pulse tries again
  const fetched = await response.json();
  if (started !== activity) return;
  const known = new Map(sheet.rows.map((row) => [row.student, row]));
  const rows = fetched.rows.map((row) => Object.assign(known.get(row.student) ?? {}, row));
  Object.assign(sheet, fetched, { rows, items: new Map(fetched.items) });
  for (const change of outbox.waiting()) {
    if (change.notebook === notebook) apply(change.edits ?? []);
  }
  sheet.onLoad();
}

/** Give each of `rows` the fields in `changes`, which may be a function of its state. */
export function setState(rows, changes, box = null) {
  const edits = rows.map(({ student, work, state }) => {
    const after = { ...state, ...(typeof changes === "function" ? changes(state) : changes) };
    return { exercise, student, work, before: state, after };
  });
  make(edits, box);
}

export function setItem(item, after) {
  make([{ exercise, item, before: sheet.items.get(item) ?? null, after }]);
}

/** Take back this tab's last change, and return its edits. */
export function undo() {
  const { ids, edits } = done.pop();
  const back = edits.map((edit) => ({ ...edit, before: edit.after, after: edit.before }));
  apply(back);
  outbox.send({ notebook, undoes: [...ids], edits: back });
  return edits;
}

function make(edits, box = null) {
  if (edits.every((edit) => same(edit.before, edit.after))) return;
  apply(edits);
  const id = outbox.send({ notebook, edits }, box);
  const last = done.at(-1);
  if (box && last?.box === box) {
    last.ids.add(id);
    last.edits = edits.map((edit, n) => ({ ...edit, before: last.edits[n].before }));
  } else {
    done.push({ ids: new Set([id]), edits, box });
  }
}

function apply(edits) {
  activity += 1;
  const rows = new Map(sheet.rows.map((row) => [row.student, row]));
  for (const edit of edits.filter((one) => one.exercise === exercise)) {
    if (edit.item) changeItem(edit.item, edit.after);
    else if (rows.has(edit.student)) rows.get(edit.student).state = { deductions: [], unseen: [], ...edit.after };
  }
}

/** An answer that was ticked before an item came has not been read for it. */
function changeItem(id, item) {
  const isNew = !sheet.items.has(id);
  sheet.items.set(id, item);
  for (const row of sheet.rows.filter(({ state }) => state.status === "marked" && state.score === null)) {
    const others = row.state.unseen.filter((one) => one !== id);
    if (!item || isNew) row.state = { ...row.state, unseen: item ? [...others, id].sort() : others };
  }
}

outbox.events.addEventListener("saved", ({ detail }) => {
  activity += 1;
  const isOursAlone = detail.before === sheet.version && !detail.conflicts;
  const isTypeset = currentItems().every(([, item]) => Object.hasOwn(sheet.phrases, item.text));
  sheet.version = isOursAlone && isTypeset ? detail.version : -1;
  if (sheet.version < 0 && !outbox.waiting().length) load();
});
outbox.events.addEventListener("pulse", ({ detail }) => {
  if (detail.version !== sheet.version) load();
});
