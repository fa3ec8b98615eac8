// The screens that the server draws whole. Each is drawn again once a change has been saved.
import { events, send, waiting } from "./outbox.js";

let hasConflict = false;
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
