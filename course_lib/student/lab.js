// What `workbook start` adds to JupyterLab. The notebooks work without it.
// It is loaded as a prebuilt extension, and so needs no build step.
(() => {
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  const CLOSING = /^ready_to_hand_in\(/m;
  const CHOICE = /^check\("[\w/-]+", "\?"\)[ \t]*(#.*)?$/;
  const LETTER = /^(\w+ = ")[a-z?]("[ \t]*(#.*)?)$/; // the answer to a question that carries points
  const HEADING = /^#{1,6} +(.+?) *$/gm;
  const FENCED = /^```.*?^```/gms;
  const STUB = "YOUR ANSWER HERE";
  const ASLEEP =
    '<div class="workbook-asleep">These controls stopped when Python did. ' +
    '<button class="workbook-wake">Run the cells above, and this one</button></div>';
  const STYLE = `
    .jp-Notebook .jp-Cell.workbook-written .jp-InputArea-editor,
    .jp-Notebook .jp-Cell.workbook-written .jp-MarkdownOutput {
      border: 2px solid var(--jp-brand-color1); border-radius: 4px; min-height: 7em; cursor: text;
    }
    .workbook-written .jp-MarkdownOutput { padding: 6px 12px; }
    .workbook-written .jp-MarkdownOutput::before {
      content: "Your answer. Click here to type."; display: block; margin-bottom: 6px;
      color: var(--jp-content-link-color); font-weight: 600;
    }
    .workbook-options .jp-MarkdownOutput > ul > li { cursor: pointer; border-radius: 3px; }
    .workbook-options .jp-MarkdownOutput > ul > li:hover { background: rgba(128, 128, 128, 0.2); }
    .workbook-asleep { padding: 8px 14px; border-left: 5px solid #8a8a8a; max-width: 46em;
      background: rgba(128, 128, 128, 0.1); }
    .workbook-wake { cursor: pointer; padding: 3px 10px; border: 0; border-radius: 3px;
      color: var(--jp-ui-inverse-font-color1); background: var(--jp-brand-color1); }`;

  const pause = () => new Promise((resume) => setTimeout(resume, 100));
  const slug = (heading) => heading.replace(/[`*$\\]/g, "").replaceAll(" ", "-");
  const sourceOf = (cell) => cell?.model.sharedModel.getSource() ?? "";
  const grading = (cell) => cell?.model.getMetadata("nbgrader") ?? {};
  const isCheckOf = (answer, cell) => grading(cell).grade_id === `${grading(answer).grade_id}_check`;
  const isWritten = (cell) => cell.model.type === "markdown" && grading(cell).solution === true;

  async function makePlugin(shared) {
    const load = async (name) => (await Object.values(shared[`@jupyterlab/${name}`])[0].get())();
    const [{ INotebookTracker, NotebookActions }, { CodeCell }, { ToolbarButton }, { PageConfig }] =
      await Promise.all(["notebook", "cells", "ui-components", "coreutils"].map(load));
    const run = (panel, cell) => CodeCell.execute(cell, panel.sessionContext);

    function markCells({ content }) {
      content.widgets.forEach((cell, at) => {
        cell.toggleClass("workbook-written", isWritten(cell));
        const next = sourceOf(content.widgets[at + 1]);
        cell.toggleClass("workbook-options", CHOICE.test(next) || LETTER.test(next));
      });
    }

    function openForTyping({ content }, cell) {
      content.activeCellIndex = content.widgets.indexOf(cell);
      cell.rendered = false;
      content.mode = "edit";
      focusEditor(cell);
    }

    // The stub is selected, so that the first key replaces it.
    function focusEditor(cell) {
      const { editor } = cell;
      editor.focus();
      if (sourceOf(cell) === STUB) {
        editor.setSelection({ start: editor.getPositionAt(0), end: editor.getPositionAt(STUB.length) });
      }
    }

    async function chooseOption(panel, at, letter) {
      const { content, sessionContext } = panel;
      const cell = content.widgets[at];
      if (LETTER.test(sourceOf(cell))) {
        cell.model.sharedModel.setSource(sourceOf(cell).replace(LETTER, `$1${letter}$2`));
        const check = content.widgets.filter((it) => isCheckOf(cell, it));
        return NotebookActions.runCells(content, [cell, ...check], sessionContext);
      }
      const find = () =>
        [...cell.node.querySelectorAll(".workbook-choice button")].find(
          (button) => button.textContent.trim() === letter,
        );
      if (!find()) await run(panel, cell);
      for (let tries = 0; !find() && tries < 100; tries++) await pause();
      find()?.click();
    }

    function onClick(panel, { target }) {
      const { content, sessionContext } = panel;
      const at = content.widgets.findIndex((cell) => cell.node.contains(target));
      if (at < 0 || target.closest("a")) return;
      const cell = content.widgets[at];
      const option = target.closest(".workbook-options li")?.textContent.match(/^\s*([a-z])\./);
      if (target.closest(".workbook-wake")) {
        NotebookActions.runCells(content, content.widgets.slice(0, at + 1), sessionContext);
      } else if (option && window.getSelection().isCollapsed) {
        chooseOption(panel, at + 1, option[1]);
      } else if (isWritten(cell) && target.closest(".jp-MarkdownOutput")) {
        openForTyping(panel, cell);
      } else if (isWritten(cell) && !cell.rendered && target.closest(".jp-InputArea")) {
        if (sourceOf(cell) === STUB || !cell.editor.hasFocus()) openForTyping(panel, cell);
      }
    }

    // A widget lives in its kernel. Questions need no other cell, so they are simply run again.
    async function replaceDeadWidgets(panel) {
      const kernel = panel.sessionContext.session?.kernel;
      if (!kernel) return;
      const idOf = (output) => output.data?.[WIDGET]?.model_id;
      const idsIn = (cell) => cell.model.outputs?.toJSON().map(idOf).filter(Boolean) ?? [];
      const before = new Set(panel.content.widgets.flatMap(idsIn));
      if (!before.size) return;
      const { comms = {} } = (await kernel.requestCommInfo({ target_name: "jupyter.widget" })).content;
      const isDead = (id) => before.has(id) && !(id in comms);
      const asleep = { output_type: "display_data", data: { "text/html": ASLEEP }, metadata: {} };
      for (const cell of panel.content.widgets.filter((cell) => idsIn(cell).some(isDead))) {
        const { outputs } = cell.model;
        const kept = outputs.toJSON().filter((output) => !isDead(idOf(output)));
        outputs.fromJSON([...kept, asleep]);
        if (CHOICE.test(sourceOf(cell))) run(panel, cell);
      }
    }

    // A notebook from before the closing cell existed is given one.
    function runClosingCell(panel) {
      const { content, context, sessionContext } = panel;
      const find = () => content.widgets.findLastIndex((cell) => CLOSING.test(sourceOf(cell)));
      if (find() < 0) {
        const name = JSON.stringify(content.model.getMetadata("workbook").notebook);
        const source = `from course_lib import ready_to_hand_in\n\nready_to_hand_in(${name})`;
        context.model.sharedModel.addCell({ cell_type: "code", source, metadata: { trusted: true } });
      }
      content.deselectAll();
      content.activeCellIndex = find();
      content.scrollToItem(find(), "start");
      NotebookActions.run(content, sessionContext).then(() => content.scrollToItem(find(), "start"));
    }

    // A check is about what the answer's cell says now, and the closing cell reads the saved file.
    function beforeRunning(panel, cell) {
      if (CLOSING.test(sourceOf(cell))) panel.context.save();
      const answer = panel.content.widgets.find((it) => isCheckOf(it, cell));
      // After a reload, nothing is known of earlier runs, so the answer is run again.
      if (answer?.model.type === "code" && lastRun.get(answer.model) !== sourceOf(answer)) {
        lastRun.set(answer.model, sourceOf(answer));
        run(panel, answer);
      }
      lastRun.set(cell.model, sourceOf(cell));
    }
    const lastRun = new WeakMap();

    // The cell that has this heading, and which of its headings it is.
    function findHeading({ content }, heading) {
      for (const [at, cell] of content.widgets.entries()) {
        const prose = cell.model.type === "markdown" ? sourceOf(cell).replace(FENCED, "") : "";
        const number = [...prose.matchAll(HEADING)].findIndex((it) => slug(it[1]) === slug(heading));
        if (number >= 0) return [at, number];
      }
      return [-1, -1];
    }

    // JupyterLab finds no heading that has ², = or a formula, and may take another notebook's.
    async function followLink(panel, event, app) {
      const link = event.target.closest("a:not(.jp-InternalAnchorLink)");
      if (!link?.hash || link.origin !== location.origin) return;
      const heading = decodeURIComponent(link.hash.slice(1));
      const file = link.pathname.match(/\/files\/(.*\.ipynb)$/)?.[1];
      const isHere = link.getAttribute("href").startsWith("#");
      if (isHere ? findHeading(panel, heading)[0] < 0 : !file) return;
      event.preventDefault();
      event.stopPropagation();
      const path = isHere ? panel.context.path : decodeURIComponent(file);
      const target = isHere ? panel : await app.commands.execute("docmanager:open", { path });
      await target.context.ready;
      if (findHeading(target, heading)[0] < 0) target.setFragment(`#${heading}`);
      else goToHeading(target, heading, app);
    }

    // Cells grow as they are first drawn, which moves the heading, so it is sought more than once.
    async function goToHeading(panel, heading, app) {
      const { content } = panel;
      await Promise.all([app.restored, panel.revealed]);
      while (app.shell.currentWidget !== panel && !panel.isDisposed) await pause();
      const [at, number] = findHeading(panel, heading);
      if (at < 0) return;
      for (const above of content.widgets.slice(0, at)) {
        if (above.headingCollapsed) NotebookActions.setHeadingCollapse(above, false, content);
      }
      content.activeCellIndex = at;
      let isLeftAlone = true;
      for (const kind of ["wheel", "pointerdown", "keydown"]) {
        panel.node.addEventListener(kind, () => (isLeftAlone = false), { once: true, capture: true });
      }
      const cell = content.widgets[at].node;
      const top = (node) => node.getBoundingClientRect().top;
      for (let tries = 0, steady = 0; tries < 200 && steady < 10 && isLeftAlone; tries++) {
        const node = cell.querySelectorAll("h1, h2, h3, h4, h5, h6")[number] ?? cell;
        const isAtTop = Math.abs(top(node) - top(content.node)) < 100;
        steady = node.offsetHeight && isAtTop ? steady + 1 : 0;
        if (!steady && node.isConnected) node.scrollIntoView({ block: "start" });
        else if (!steady) content.scrollToItem(at, "start");
        await pause();
      }
    }

    async function setUp(panel, resume, app) {
      await panel.context.ready;
      if (!panel.content.model.getMetadata("workbook")) return;
      const button = new ToolbarButton({
        label: "Ready to hand in?",
        tooltip: "Save this notebook, and run it from a clean start as the grader will",
        onClick: () => runClosingCell(panel),
      });
      panel.toolbar.insertAfter("cellType", "workbook-hand-in", button) ||
        panel.toolbar.addItem("workbook-hand-in", button);
      markCells(panel);
      panel.content.modelContentChanged.connect(() => markCells(panel));
      panel.content.node.addEventListener("click", (event) => onClick(panel, event));
      panel.content.node.addEventListener("click", (event) => followLink(panel, event, app), true);
      panel.content.node.addEventListener("dblclick", (event) => onClick(panel, event));
      if (resume.heading && resume.path === panel.context.path) {
        goToHeading(panel, resume.heading, app);
        resume.heading = "";
      }
      const { sessionContext } = panel;
      await sessionContext.ready;
      let isNew = false;
      sessionContext.statusChanged.connect((_, status) => {
        if (status.endsWith("starting")) isNew = true;
        else if (status === "idle" && isNew) {
          isNew = false;
          replaceDeadWidgets(panel);
        }
      });
      replaceDeadWidgets(panel);
    }

    function activate(app, notebooks) {
      document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
      const resume = JSON.parse(PageConfig.getOption("workbookResume") || "{}");
      notebooks.forEach((panel) => setUp(panel, resume, app));
      notebooks.widgetAdded.connect((_, panel) => setUp(panel, resume, app));
      NotebookActions.executionScheduled.connect((_, { notebook, cell }) => {
        const panel = notebooks.find((it) => it.content === notebook);
        if (panel) beforeRunning(panel, cell);
      });
    }
    return { id: "regression-workbook:lab", autoStart: true, requires: [INotebookTracker], activate };
  }

  let shared;
  (window._JUPYTERLAB ??= {})["regression-workbook"] = {
    init: (scope) => void (shared = scope),
    get: async () => {
      const plugin = await makePlugin(shared);
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
