// Changes on their way to the server. Each stays in the browser's storage until the server says
// that it is on the disk, so neither a reload nor a stopped server loses it.
import { $ } from "./page.js";

const PREFIX = `change/${document.documentElement.dataset.course}/`;
const PAUSE_MS = 600; // typing is sent after a pause this long
const LONGEST_DRAFT_MS = 5000;
const PULSE_MS = 2000;
const unstored = new Map(); // for when the browser's storage is full
let draft = null; // the change that typing may still add to
let sending = false;
let failing = false;
let lastTime = 0;

/** Fires "saved" with the server's reply, and "pulse" with its version. */
export const events = new EventTarget();

export function waiting() {
  const stored = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const changes = stored.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
  const byId = new Map([...changes, ...unstored.values()].map((one) => [one.id, one]));
  return [...byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Queue a change, and return its id. Typing in one `box` is gathered into one change. */
export function send(change, box = null) {
  const now = Date.now();
  // Another tab may send a draft once its time has come, so it is not added to near that time.
  const goesOn = box && draft?.box === box && now < draft.change.notBefore - 100;
  if (goesOn && now - draft.since < LONGEST_DRAFT_MS) {
    const edits = change.edits.map((edit, n) => ({ ...edit, before: draft.change.edits[n].before }));
    change = { ...draft.change, edits };
  } else {
    endDraft();
    lastTime = Math.max(now, lastTime + 1);
    change = { ...change, id: `${lastTime}-${crypto.randomUUID().slice(0, 8)}` };
    draft = box && { box, since: now };
  }
  change.notBefore = box ? now + PAUSE_MS : 0;
  if (draft) draft.change = change;
  keep(change);
  if (!failing) say("Saving…");
  setTimeout(flush, box ? PAUSE_MS + 10 : 0);
  return change.id;
}

export function endDraft() {
  const ended = draft;
  draft = null;
  if (ended && Date.now() < ended.change.notBefore) {
    keep({ ...ended.change, notBefore: 0 });
    setTimeout(flush);
  }
}

function keep(change) {
  try {
    localStorage.setItem(PREFIX + change.id, JSON.stringify(change));
  } catch {
    unstored.set(change.id, change);
  }
}

function forget(change) {
  localStorage.removeItem(PREFIX + change.id);
  unstored.delete(change.id);
}

function post(change, keepalive = false) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(change), keepalive };
  return fetch("/changes", { ...options, signal: AbortSignal.timeout(10000) });
}

async function flush() {
  if (sending) return;
  sending = true;
  let change;
  try {
    while ((change = waiting()[0]) && change.notBefore <= Date.now()) {
      const response = await post(change);
      if (!response.ok) return await complain(response, change);
      const reply = await response.json();
      forget(change);
      calm();
      if (reply.conflicts) $("#clash").hidden = false;
      if (!waiting().length) say(reply.conflicts ? "Kept aside" : "✓ All saved", "ok");
      events.dispatchEvent(new CustomEvent("saved", { detail: reply }));
    }
  } catch {
    await complain();
  } finally {
    sending = false;
  }
}

async function pulse() {
  if (waiting().length) return flush();
  try {
    const response = await fetch("/changes", { signal: AbortSignal.timeout(10000) });
    if (!response.ok) return await complain(response);
    const reply = await response.json();
    if (waiting().length) return;
    if (failing || $("#saved").textContent === "Saving…") say("✓ All saved", "ok");
    calm();
    events.dispatchEvent(new CustomEvent("pulse", { detail: reply }));
  } catch {
    await complain();
  }
}

async function complain(response = null, change = null) {
  const count = waiting().length;
  const why = response
    ? (await response.text()).replaceAll("`", "")
    : "The server does not answer. Run workbook mark again, and open the address that it prints.";
  const kept = `NOT SAVED YET: ${count} change${count === 1 ? "" : "s"}, kept in this browser. `;
  const text = (count ? kept : "") + why;
  failing = true;
  say(count ? "✗ Not saved" : "✗ Not connected", "failed");
  if ($("#trouble span").textContent !== text) $("#trouble span").textContent = text;
  $("#trouble").hidden = false;
  $("#trouble button").hidden = response?.status !== 400;
  $("#trouble button").onclick = () => {
    forget(change);
    location.reload();
  };
}

function calm() {
  failing = false;
  $("#trouble").hidden = true;
}

function say(text, kind = "") {
  if ($("#saved").textContent !== text) $("#saved").textContent = text;
  $("#saved").className = kind;
}

addEventListener("beforeunload", (event) => {
  const count = waiting().length;
  if (count > 1 || (count && failing) || unstored.size) event.preventDefault();
});
addEventListener("pagehide", () => {
  const [first] = waiting();
  if (first && (!first.notBefore || first.id === draft?.change.id)) {
    post(first, true).catch(() => {}); // it is still in storage, for the next page to send
  }
});
setInterval(pulse, PULSE_MS);
setTimeout(flush);
setTimeout(flush, PAUSE_MS + 10);
