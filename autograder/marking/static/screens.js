// The screens that the server draws whole. Each is drawn again once a change has been saved.
import { events, send, waiting } from "./outbox.js";

let hasConflict = false;
// What was drawn is out of date until these are saved.
if (waiting().length) document.querySelector("main").ariaBusy = "true";
for (const button of document.querySelectorAll("[data-sends]")) {
  button.addEventListener("click", () => {
    button.disabled = true;
    send(JSON.parse(button.dataset.sends));
  });
}
events.addEventListener("saved", ({ detail }) => {
  hasConflict ||= detail.conflicts > 0;
  if (!waiting().length) hasConflict ? location.assign("/") : location.reload();
});
events.addEventListener("pulse", () => {
  if (document.querySelector("main").ariaBusy) location.reload(); // another tab has sent them
});
