// Loads a problem's variants when a round needs them. Each pool's script calls `Pools.add`.
const Pools = (() => {
  const loaded = new Map();

  const load = (problem) =>
    new Promise((resolve, reject) => {
      if (loaded.has(problem)) return resolve(loaded.get(problem));
      const script = Controls.element("script", { src: Bank.problems[problem].file });
      script.onload = () => resolve(loaded.get(problem));
      script.onerror = reject;
      document.head.append(script);
    });

  return { load, add: (problem, pool) => loaded.set(problem, pool) };
})();
