// The practice page: a round of problems, and the map of what is mastered.
(() => {
  const { element, button, answerForm, wording } = Controls;
  const [start, choice, stage, map] = ["start", "lessons", "round", "mastery"].map((name) =>
    document.getElementById(`book-${name}`),
  );
  const NOT_KEPT = "This browser is storing nothing, so your record will go when you leave the page.";
  const standings = (lessons) => Mastery.objectives(lessons, ReaderRecord.tries(), Mastery.today());

  function begunLessons() {
    const answered = Object.values(ReaderRecord.answers()).filter((answer) => answer.status);
    const tried = standings(Object.keys(Bank.titles)).filter((objective) => objective.last);
    const begun = new Set([...answered, ...tried].map((it) => it.lesson));
    return Object.keys(Bank.titles).filter((lesson) => begun.has(lesson));
  }

  // Puts a card on the stage and moves to it, for the keyboard and for a small screen.
  function present(frame, heading, body) {
    const card = wording(frame.replace("HEADING", heading).replace("BODY", () => body));
    stage.replaceChildren(card);
    card.focus({ preventScroll: true });
    stage.scrollIntoView();
  }

  async function startRound(lessons) {
    const tasks = Schedule.planRound(lessons, ReaderRecord.tries(), Mastery.today());
    const earlier = ReaderRecord.tries().length;
    start.hidden = true;
    try {
      const pools = await Promise.all(tasks.map((task) => Pools.load(task.problem)));
      ask({ lessons, tasks, pools, earlier, results: [] });
    } catch {
      finish("The problems did not load", "Reload this page, and start again.");
    }
  }

  function ask(round) {
    const { lessons, tasks, pools, results } = round;
    if (results.length === tasks.length) {
      const heading = `Round over: ${results.filter(Boolean).length} of ${tasks.length} right`;
      return finish(heading, Mastery.advice(standings(lessons)));
    }
    const task = tasks[results.length];
    const { versions, fragments } = pools[results.length];
    const { sheet, prompt } = versions[task.variant];
    const heading = `Problem ${results.length + 1} of ${tasks.length}`;
    present(Bank.problem_frame, heading, Sheets.html(prompt, fragments));
    const answer = answerForm({ sheet, fragments, label: "Your answer" }, (_, { status }) => {
      if (status === "not started") return;
      record(round, task, status === "correct");
      answer.close();
      answer.card.querySelectorAll("a").forEach((link) => (link.target = "_blank")); // keeps the round
      answer.card.focus();
      const onward = results.length < tasks.length ? "Next problem" : "Finish";
      stage.append(element("p", {}, button(onward, { onclick: () => ask(round) })));
    });
    stage.append(answer.form);
  }

  function record({ results, earlier }, { problem, variant }, isRight) {
    results.push(isRight);
    // A round in another tab may meanwhile have shown this variant's solution.
    const since = ReaderRecord.tries().slice(earlier);
    if (!since.some((tried) => tried.problem === problem && tried.variant === variant)) {
      ReaderRecord.saveTry({ problem, variant, is_right: isRight, day: Mastery.today() });
    }
    showMastery();
  }

  function finish(heading, message) {
    offerLessons(choice.value);
    start.hidden = false;
    present(Bank.notice_frame, heading, message);
    start.scrollIntoView();
  }

  function offerLessons(chosen) {
    const titles = Object.entries(Bank.titles);
    const mixed = begunLessons().length ? [["", "All the lessons that I have begun"]] : [];
    const options = [...mixed, ...titles].map(([name, title]) => new Option(title, name));
    choice.replaceChildren(...options);
    if (Object.hasOwn(Bank.titles, chosen)) choice.value = chosen;
  }

  function tableOf(lesson) {
    const own = standings([lesson]);
    const row = (tag, ...cells) =>
      element("tr", {}, ...cells.map((cell) => element(tag, { innerHTML: cell })));
    const count = `${own.filter((it) => it.isMastered).length} of ${own.length} mastered`;
    const head = row("th", "", count);
    head.firstChild.append(element("a", { href: `${lesson}.html` }, Bank.titles[lesson]));
    return element("table", {}, head, ...own.map((it) => row("td", it.html, it.state)));
  }

  function showMastery() {
    const lessons = begunLessons();
    const advice = lessons.length ? Mastery.advice(standings(lessons)) : "You have not begun yet.";
    const warning = ReaderRecord.isKept() ? "" : NOT_KEPT;
    map.replaceChildren(element("p", {}, `${advice} ${warning}`), ...lessons.map(tableOf));
  }

  start.addEventListener("submit", (event) => {
    event.preventDefault();
    startRound(choice.value ? [choice.value] : begunLessons());
  });
  offerLessons(new URLSearchParams(location.search).get("lesson"));
  showMastery();
})();
