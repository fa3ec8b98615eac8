// What every screen has: single-key shortcuts, and the switch that hides names.
export const $ = (selector, within = document) => within.querySelector(selector);

export function isTyping(element) {
  return element.matches("textarea, input:not([type=checkbox])");
}

/** Whether a key press is ours to act on. */
export function isShortcut(event) {
  const plain = !(event.ctrlKey || event.metaKey || event.altKey);
  return plain && !isTyping(event.target) && !$("dialog[open]") && !localStorage.noKeys;
}

/** Tie a checkbox to a setting that this browser remembers. */
export function remember(box, name, apply = () => {}) {
  box.checked = Boolean(localStorage[name]);
  apply(box.checked);
  box.addEventListener("change", () => {
    localStorage[name] = box.checked ? "yes" : "";
    apply(box.checked);
  });
}

document.addEventListener("keydown", (event) => {
  const isArrow = event.key.startsWith("Arrow");
  if (!isShortcut(event) || (event.repeat && !isArrow)) return;
  const key = isArrow ? event.key : event.key.toLowerCase();
  const target = [...document.querySelectorAll("[data-key]")].find(
    (one) => one.dataset.key === key && !one.closest("[hidden]") && !one.matches(":disabled"),
  );
  if (!target || (isArrow && event.target.matches("select"))) return;
  event.preventDefault();
  if (!isTyping(target)) return target.click();
  target.focus();
  if (target.matches("input")) target.select();
});

const root = document.documentElement;
remember($("#hide-names"), "hideNames", (on) => root.classList.toggle("names-hidden", on));
root.classList.add("ready");
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", "/");
