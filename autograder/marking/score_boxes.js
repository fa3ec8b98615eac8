/* Left alone, a browser reads 2,5 as 25, and the formgrader saves that as the full score. */
document.addEventListener("keydown", (event) => {
  if (event.key === "," && event.target.matches("input[type=number]")) {
    event.preventDefault();
    document.execCommand("insertText", false, ".");
  }
}, true);
document.addEventListener("change", (event) => {
  const box = event.target;
  if (!box.matches("input.score")) return;
  const grade = formgrader.grades.findWhere({ name: box.id });
  const most = grade.get("max_score");
  if (box.validity.badInput || box.value < 0 || box.value > most) {
    event.stopPropagation();
    box.value = grade.get("manual_score") ?? "";
    alert(`That score was not saved. Type a number from 0 to ${most}.`);
  }
}, true);
