// Chooses the problems of a round. A test holds it to course_lib/spaced_practice/schedule.py.
const Schedule = (() => {
  const atRandom = (items) =>
    items
      .map((item) => [Math.random(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);

  // The first item with the lowest rank. A rank is a list of numbers, the weightiest first.
  function least(items, rank) {
    const isBelow = (a, b) => a.map((part, at) => part - b[at]).find(Boolean) < 0;
    return items.reduce((best, item) => (isBelow(rank(item), rank(best)) ? item : best));
  }

  function planRound(lessons, tries, day, shuffled = atRandom) {
    const objectives = shuffled(Mastery.objectives(lessons, tries, day));
    const lastTried = (problem) => tries.findLastIndex((tried) => tried.problem === problem);
    const tasks = [];
    const unasked = ({ problems }) =>
      problems.filter((problem) => !tasks.some((task) => task.problem === problem));

    function rank(objective) {
      const { problems, lesson, urgency } = objective;
      const asked = problems.length - unasked(objective).length;
      const fromLesson = tasks.filter((task) => task.lesson === lesson).length;
      const latest = Math.max(...problems.map(lastTried));
      const order = urgency === Bank.urgencies.NEW ? [fromLesson, latest] : [latest, fromLesson];
      return [asked, urgency, ...order];
    }

    function freshVariant(problem) {
      const seen = (variant) =>
        tries.findLastIndex((tried) => tried.problem === problem && tried.variant === variant);
      return least(shuffled([...Array(Bank.problems[problem].size).keys()]), (it) => [seen(it)]);
    }

    while (tasks.length < Bank.round_size) {
      const waiting = objectives.filter((objective) => unasked(objective).length);
      if (!waiting.length) break;
      const objective = least(waiting, rank);
      const missed = objective.last?.is_right === false ? objective.last.problem : null;
      const problem = least(shuffled(unasked(objective)), (it) => [it !== missed, lastTried(it)]);
      tasks.push({ lesson: objective.lesson, problem, variant: freshVariant(problem) });
    }
    return tasks;
  }

  return { planRound };
})();
