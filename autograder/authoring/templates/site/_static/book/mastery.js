// What the reader's tries show. A test holds it to course_lib/spaced_practice/mastery.py.
const Bank = JSON.parse(document.getElementById("book-bank").textContent);

const Mastery = (() => {
  const { MISSED, DUE, NEW, RESTING } = Bank.urgencies;
  const DAY = 24 * 60 * 60 * 1000;

  // The reader's own date, as in "2027-01-31".
  function today() {
    const now = new Date();
    return new Date(now - now.getTimezoneOffset() * 60 * 1000).toISOString().slice(0, 10);
  }

  function urgencyOf(last, isMastered, day) {
    if (!last) return NEW;
    if (!last.is_right) return MISSED;
    const waited = (Date.parse(day) - Date.parse(last.day)) / DAY;
    return waited >= (isMastered ? Bank.review_days : 1) ? DUE : RESTING;
  }

  function standing(objective, tries, day) {
    const own = tries.filter((tried) => objective.problems.includes(tried.problem));
    const sinceMiss = own.slice(own.findLastIndex((tried) => !tried.is_right) + 1);
    const daysRight = new Set(sinceMiss.map((tried) => tried.day)).size;
    const isMastered = daysRight >= Bank.days_to_master;
    const urgency = urgencyOf(own.at(-1), isMastered, day);
    const state = Bank.states[Math.min(daysRight, Bank.days_to_master)][urgency];
    return { ...objective, last: own.at(-1), isMastered, urgency, state };
  }

  const objectives = (lessons, tries, day) =>
    Bank.objectives.filter((it) => lessons.includes(it.lesson)).map((it) => standing(it, tries, day));

  function advice(standings) {
    const waiting = Bank.waiting.flatMap(([urgency, word]) => {
      const count = standings.filter((it) => it.urgency === urgency).length;
      return count ? [`${count} ${word}`] : [];
    });
    if (waiting.length) return `Objectives for today: ${waiting.join(", ")}.`;
    return standings.every((it) => it.isMastered) ? Bank.back_next_week : Bank.back_tomorrow;
  }

  return { today, objectives, advice };
})();
