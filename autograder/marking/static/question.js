// Marking one question across the class.
import { $, isShortcut, isTyping, remember } from "./page.js";
import { endDraft, events, waiting } from "./outbox.js";
import { drawRubric, editItem, readNumber, shown } from "./rubric.js";
import {
  address, canUndo, currentItems, isUndecided, lacksAnItem, load, scoreOf, setState, sheet, undo,
} from "./sheet.js";

const FETCHED_AHEAD = 10;
const MOST_KEPT = 60;
const COMMENTS_OFFERED = 5;
const answers = new Map(); // by student: the HTML, or the promise of it
const visited = [];
let row = null;
let typing = null; // while a box has the focus: the answers that it applies to, and their state
let choosingItem = false;
let leaving = false;
let work = null;

const tell = (text) => ($("#news").textContent = text);
const setText = (element, text) => element.textContent !== text && (element.textContent = text);

const hasSameResults = (one) => one === row || (row.group && one.group === row.group);

/** Those whom a decision under review also settles: identical results, and nothing else decided. */
function group() {
  const state = JSON.stringify(row.state);
  const isAlike = (one) => row.doubted && hasSameResults(one) && JSON.stringify(one.state) === state;
  return sheet.rows.filter((one) => one === row || isAlike(one));
}

/** Those who can be offered this answer's override: identical results, and no override of their own. */
function notOverridden() {
  if (row.state.status !== "marked") return [];
  return sheet.rows.filter((one) => hasSameResults(one) && ["open", "auto"].includes(one.state.status));
}

const targets = () => ($("#group input").checked ? group() : [row]);

function decide(changes) {
  setState(targets(), "status" in changes ? { deductions: [], unseen: [], ...changes } : changes);
  tell("");
  draw();
}

/** With no mark of a TA's: awaiting one, awaiting review, or with its automatic mark. */
function unmarked() {
  const status = row.automatic === null || row.doubted ? "open" : "auto";
  return { status, ticks: [], score: null, deductions: [], unseen: [] };
}

function tick(id) {
  const { status, score, ticks: old } = row.state;
  const ticks = old.includes(id) ? old.filter((one) => one !== id) : [...old, id].sort();
  if (status === "marked" && score !== null && sheet.items.get(id).points <= 0) {
    const deductions = [...row.state.deductions, id].filter((one) => ticks.includes(one)).sort();
    return decide({ status, ticks, score, deductions }); // it is taken off the free score
  }
  decide(ticks.length ? { status: "marked", ticks, score: null } : unmarked());
}

function giveTheSame() {
  const { score, comment } = row.state;
  const rows = notOverridden();
  setState(rows, (old) => ({ status: "marked", score, comment: old.comment || comment }));
  draw();
  tell(`Identical answers given ${shown(score)}: ${rows.length}.`);
}

function fullMarks() {
  const ticks = currentItems().filter(([, item]) => item.points > 0).map(([id]) => id).sort();
  const total = scoreOf({ state: { status: "marked", ticks, score: null } });
  decide({ status: "marked", ticks, score: sheet.points - total < 1e-4 && ticks.length ? null : sheet.points });
}

function keep() {
  const { status, ticks, score } = row.state;
  if (status === "marked") return decide({ status });
  const total = scoreOf({ state: { status: "marked", ticks, score: null } });
  decide({ status: "marked", score: ticks.length && Math.abs(total - score) < 1e-4 ? null : score });
}

function typeScore() {
  const text = $("#score").value.trim();
  const score = readNumber(text);
  const fits = score >= 0 && score <= sheet.points;
  const { status, ticks, score: earlier, deductions, unseen } = typing.state;
  // Text that is no score puts back the mark as it was: typing 300 must not leave a 3.
  let changes = { status, ticks, score: earlier, deductions, unseen };
  if (fits) changes = { status: "marked", ticks, score, deductions: [], unseen: [] };
  if (!text && earlier !== null && status === "marked") {
    changes = ticks.length ? { status, ticks, score: null, deductions: [] } : unmarked();
  }
  setState(typing.rows, changes, typing);
  setText($("#score-error"), fits || !text ? "" : `“${text}” was not saved. Type a number from 0 to ${sheet.points}.`);
  draw();
}

function fetchAnswer({ student }) {
  if (!answers.has(student)) {
    const coming = fetch(address("answer", { student }))
      .then((response) => (response.ok ? response.text() : Promise.reject()))
      .then((html) => answers.set(student, html), () => answers.delete(student));
    answers.set(student, coming);
    if (answers.size > MOST_KEPT) answers.delete(answers.keys().next().value);
  }
  return answers.get(student);
}

/** The undecided answers after this one, going round. Those that hold up no export come last. */
function upcoming() {
  const at = sheet.rows.indexOf(row);
  const others = [...sheet.rows.slice(at + 1), ...sheet.rows.slice(0, Math.max(at, 0))];
  const due = others.filter((one) => isUndecided(one) && !one.optional);
  return due.length ? due : others.filter((one) => isUndecided(one) || lacksAnItem(one));
}

function go(next, isStepBack = false) {
  if (!next) return;
  if (row && row !== next && !isStepBack) visited.push(row);
  // The list keeps the focus, so that its arrow keys go on working. Other keys are shortcuts there.
  const isPicking = document.activeElement === $("#students");
  if (!isPicking) $("#who").focus({ preventScroll: true });
  row = next;
  leaving = false;
  $("#group input").checked = true;
  setText($("#score-error"), "");
  tell("");
  history.replaceState(null, "", address("question", { student: row.student }));
  $("#whole").href = address("notebook", { student: row.student });
  $("#own-history").href = address("history", { student: row.student });
  showAnswer();
  draw();
  if (!isPicking && $("#who").getBoundingClientRect().top < 60) $("#who").scrollIntoView();
}

async function showAnswer() {
  const wanted = row;
  // An answer that is not on the screen cannot be marked.
  $("#decision").disabled = true;
  if (typeof fetchAnswer(wanted) !== "string") {
    $("#answer").textContent = "Loading…";
    await fetchAnswer(wanted);
  }
  const html = answers.get(wanted.student);
  if (row !== wanted) return;
  if (typeof html !== "string") return setText($("#answer"), "This answer could not be loaded.");
  $("#answer").innerHTML = html;
  $("#decision").disabled = false;
  drawTotal();
  const at = sheet.rows.indexOf(row);
  const near = [...upcoming().slice(0, FETCHED_AHEAD), sheet.rows[at + 1], sheet.rows[at - 1]];
  for (const one of near.filter(Boolean)) {
    if (row === wanted) await fetchAnswer(one);
  }
}

function next() {
  const [one] = upcoming();
  if (one) return go(one);
  if (isUndecided(row) && !row.optional) return tell("This is the last undecided answer.");
  leaving = true;
  endDraft();
  tell("This question is done.");
  leaveIfSaved();
}

function leaveIfSaved() {
  if (leaving && !waiting().length && $("#trouble").hidden) location.assign("/");
}

function verdict({ state, automatic, doubted }, score) {
  const outOf = `${shown(score)} of ${sheet.points}`;
  if (state.status === "outdated") return "Changed since it was marked";
  if (state.status === "open") return automatic === null ? "Not marked yet" : `${outOf}, to review`;
  if (state.status === "auto") return `${outOf}, ${doubted ? "accepted" : "automatic"}`;
  if (automatic !== null) return `${outOf}, in place of ${shown(automatic)}`;
  if (state.deductions.length) return `${outOf}, a free score less deductions`;
  return state.score !== null && currentItems().length ? `${outOf}, a free score` : outOf;
}

function draw() {
  const { state } = row;
  const left = sheet.rows.filter(isUndecided).length;
  const alike = group().length;
  setText($("#who .name"), row.name);
  setText($("#who .no-name"), `Student ${row.number}`);
  setText($("#verdict"), verdict(row, scoreOf(row)) + (row.optional ? " (optional)" : ""));
  setText($("#left"), `${left} of ${sheet.rows.length} left`);
  Object.assign($("#progress"), { max: sheet.rows.length, value: sheet.rows.length - left });
  drawRubric(state.ticks, tick, edit);
  $("#outdated").hidden = state.status !== "outdated" && !lacksAnItem(row);
  setText($("#outdated span"), lacksAnItem(row)
    ? "An item was added after this was marked. Tick it if it applies."
    : `The answer or its verdict has changed since it was given ${shown(state.score)}.`);
  const others = notOverridden().length;
  $("#same").hidden = !others;
  setText($("#same span"), `Give the same to ${others} identical answer${others === 1 ? "" : "s"}`);
  $("#group").hidden = alike < 2;
  setText($("#group span"), `Decide for all ${alike} with identical results`);
  $("#extra").hidden = !state.extra;
  setText($("#extra span"), `Extra credit: ${shown(state.extra)}.`);
  $("#take-back").disabled = [unmarked().status, "outdated"].includes(state.status);
  if ($("#accept")) $("#accept").disabled = state.status === "auto";
  $("#undo").disabled = !canUndo();
  $("#back").disabled = !visited.length;
  const isFree = state.status === "marked" && state.score !== null;
  if (document.activeElement !== $("#score")) $("#score").value = isFree ? shown(state.score) : "";
  if ($("#comment").value !== state.comment) $("#comment").value = state.comment;
  $("#students").value = row.student;
  drawEarlierComments();
  drawTotal();
}

/** The student's total, from this mark and from what came with the answer about the others. */
function drawTotal() {
  const rest = $("#rest")?.dataset;
  if (!rest || $("#decision").disabled) return setText($("#total"), "");
  const own = row.optional ? 0 : (scoreOf(row) ?? 0);
  const total = Math.round((Number(rest.score) + own) * rest.scale * 100) / 100 + Number(rest.extra);
  const isFinal = rest.final === "yes" && (row.optional || !isUndecided(row));
  setText($("#total"), `Total: ${shown(total)} of ${shown(rest.outOf)}${isFinal ? "" : " so far"}`);
}

function drawEarlierComments() {
  const counts = new Map();
  for (const { state } of sheet.rows.filter((one) => one !== row)) {
    for (const text of state.comment.split("\n\n").map((one) => one.trim())) {
      if (text && !row.state.comment.includes(text)) counts.set(text, (counts.get(text) ?? 0) + 1);
    }
  }
  const paragraphs = row.state.comment.split("\n\n");
  const typed = typing?.box === $("#comment") ? paragraphs.pop().trim().toLowerCase() : "";
  const offered = [...counts].filter(([text]) => text.toLowerCase().includes(typed));
  offered.sort((a, b) => b[1] - a[1]);
  const buttons = offered.slice(0, COMMENTS_OFFERED).map(([text]) => {
    const li = document.createElement("li");
    const button = Object.assign(document.createElement("button"), { type: "button", title: text });
    li.append(Object.assign(button, { className: "plain", textContent: text }));
    button.onclick = () => {
      $("#who").focus({ preventScroll: true });
      decide({ comment: [...paragraphs.filter((one) => one.trim()), text].join("\n\n") });
    };
    return li;
  });
  $("#earlier").replaceChildren(...buttons);
}

function drawStudents() {
  const label = (one) => ($("#hide-names").checked ? `Student ${one.number}` : one.name);
  const options = sheet.rows.map((one) => new Option(label(one), one.student));
  const order = new Intl.Collator(undefined, { numeric: true });
  $("#students").replaceChildren(...options.sort((a, b) => order.compare(a.text, b.text)));
  $("#students").value = row?.student;
}

function edit(id) {
  editItem(id, (said) => {
    $("#who").focus({ preventScroll: true });
    draw();
    tell(said);
  });
}

/** Which item a number key means, whatever the keyboard's layout. */
function itemNumber(event) {
  const isDigit = /^\d$/.test(event.key);
  const digit = isDigit ? event.key : /^Digit(\d)$/.exec(event.code)?.[1];
  return digit && ((Number(digit) + 9) % 10) + (event.shiftKey && !isDigit ? 10 : 0);
}

document.addEventListener("keydown", (event) => {
  if (isTyping(event.target) && !$("dialog[open]")) {
    const isEnter = event.key === "Enter";
    const goesOn = isEnter && (event.ctrlKey || event.metaKey);
    const isRefused = event.target === $("#score") && $("#score-error").textContent;
    if (event.key === "Escape" || ((goesOn || (isEnter && event.target === $("#score"))) && !isRefused)) {
      event.preventDefault();
      $("#who").focus({ preventScroll: true });
      if (goesOn) next();
    }
    return;
  }
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && !$("dialog[open]")) {
    event.preventDefault();
    return $("#undo").click();
  }
  if (!isShortcut(event) || event.repeat || event.key === "Shift" || $("#decision").disabled) return;
  const [id] = currentItems()[itemNumber(event)] ?? [];
  if (id) {
    event.preventDefault();
    choosingItem ? edit(id) : tick(id);
  }
  choosingItem = event.key.toLowerCase() === "e" && sheet.written;
  if (choosingItem) tell("Press the number of the item to edit.");
});

for (const box of [$("#score"), $("#comment")]) {
  box.addEventListener("focus", () => (typing = { box, rows: targets(), state: row.state }));
  box.addEventListener("blur", () => {
    typing = null;
    endDraft();
  });
}
$("#score").addEventListener("input", typeScore);
$("#comment").addEventListener("input", () => {
  setState(typing?.rows ?? targets(), { comment: $("#comment").value.toWellFormed() }, typing);
  draw();
});

const step = (by) => go(sheet.rows.at((sheet.rows.indexOf(row) + by) % sheet.rows.length));
const actions = {
  "#next": next,
  "#back": () => go(visited.pop(), true),
  "#before": () => step(-1),
  "#after": () => step(1),
  "#full": fullMarks,
  "#zero": () => decide({ status: "marked", ticks: [], score: sheet.written ? null : 0 }),
  "#accept": () => decide({ status: "auto", ticks: [], score: null }),
  "#keep": keep,
  "#same button": giveTheSame,
  // An override's comment explains that score, so it goes too.
  "#take-back": () => decide({ ...unmarked(), ...(sheet.written ? {} : { comment: "" }) }),
  "#extra button": () => decide({ extra: 0 }),
  "#add": () => edit(null),
  "#help": () => $("#keys").showModal(),
  "#undo": () => {
    const students = undo().map((one) => one.student);
    if (!students.includes(row.student)) go(sheet.rows.find((one) => one.student === students[0]));
    draw();
    tell("Undone.");
  },
};
for (const [selector, action] of Object.entries(actions)) {
  $(selector)?.addEventListener("click", () => row && action());
}
$("#students").addEventListener("keypress", (event) => {
  // A letter that is no shortcut just now must not jump to a name either.
  if (/^\S$/.test(event.key) && !localStorage.noKeys) event.preventDefault();
});
$("#students").addEventListener("change", ({ target }) => {
  go(sheet.rows.find((one) => one.student === target.value));
});
$("#hide-names").addEventListener("change", drawStudents);
$("#clash a").href = address("conflicts");
remember($("#no-keys"), "noKeys");
for (const name of ["saved", "pulse"]) {
  events.addEventListener(name, () => {
    leaveIfSaved();
    if (row && $("#decision").disabled) showAnswer();
  });
}

sheet.onLoad = () => {
  // If the class was graded again while the server was stopped, the answers here are old.
  const old = work;
  work = sheet.rows.map((one) => one.work).join();
  if (work === old) return draw();
  answers.clear();
  drawStudents();
  const asked = new URLSearchParams(location.search).get("student");
  go(sheet.rows.find((one) => one.student === asked) ?? upcoming()[0] ?? sheet.rows[0]);
};
load();
