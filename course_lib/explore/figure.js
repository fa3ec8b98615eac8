// <workbook-figure> unpacks the frames that Python computed, and draws the one that is selected.
// Until it has, or if it cannot, the page shows the picture inside the element.
const STYLE = `
  :host { display: block; max-width: 860px; }
  figure { margin: 4px 0; font: 14px/1.4 system-ui, sans-serif; }
  .legend, .controls { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 18px; }
  .legend { justify-content: center; font-size: 13px; }
  .legend svg { margin-right: 5px; vertical-align: middle; }
  .panels { display: flex; flex-wrap: wrap; justify-content: center; }
  .panel { position: relative; user-select: none; -webkit-user-select: none; }
  .panel > svg { display: block; }
  text { font: 12px system-ui, sans-serif; }
  .name { font-size: 13px; fill: currentColor; text-anchor: middle; }
  .title { text-align: center; font-weight: 600; min-height: 1.4em; margin-top: 6px; }
  figcaption { margin: 4px 0; font-variant-numeric: tabular-nums; }
  .controls { padding: 2px 12px; border-radius: 6px; background: rgba(128, 128, 128, 0.13); }
  .control { display: flex; flex-wrap: wrap; align-items: center; gap: 0 10px; min-height: 44px; }
  .slider { flex: 1 1 300px; }
  .slider input { flex: 1 1 140px; height: 40px; margin: 0; cursor: pointer; }
  .choice label { padding: 10px 2px; cursor: pointer; }
  .choice input { appearance: none; width: 16px; height: 16px; margin: 0; border: 1.5px solid;
    border-radius: 50%; color: inherit; vertical-align: -3px; }
  .choice input:checked { border: 5px solid #2b8fd0; }
  .slider input { accent-color: #2b8fd0; }
  output { font-weight: 600; font-variant-numeric: tabular-nums; }
  button { font: inherit; cursor: pointer; }
  .step { min-height: 40px; padding: 0 14px; border: 0; border-radius: 5px; color: white;
    background: #0072b2; touch-action: manipulation; }
  .grip { position: absolute; width: 44px; height: 44px; padding: 0; translate: -50% -50%;
    border: 2px dashed; border-radius: 50%; color: inherit; background: rgba(128, 128, 128, 0.15);
    cursor: grab; touch-action: none; }
  :focus-visible { outline: 3px solid #2b8fd0; outline-offset: 1px; }`;
const NARROWEST_PANEL = 270;
const TALLEST_PANEL = 380;
const ANCHORS = { left: "start", center: "middle", right: "end" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const figure = await new Response(stream).json();
  figure.columns = figure.columns.map((steps) => {
    let position = 0;
    return steps.map((step) => (step === null ? NaN : (position += step) / figure.steps));
  });
  // A little of the text's color darkens a color on a light page, and lightens it on a dark one.
  for (const style of figure.styles) {
    const mixed = `color-mix(in srgb, ${figure.colors[style.color]} 88%, currentColor)`;
    style.paint = style.color === "black" ? "currentColor" : mixed;
  }
  return figure;
}

// Draws one layer into a group. Its columns are in pixels: x and y, or x0, x1, y0 and y1.
function drawLayer(group, style, columns, text) {
  const { shape, paint, size, opacity, dashed, hollow } = style;
  const rows = columns[0].map((_, row) => columns.map((column) => column[row]));
  const isWhole = (row) => !row.some(Number.isNaN);
  const each = (tag) => group.selectAll(tag).data(rows.filter(isWhole)).join(tag);
  const isStroke = shape === "line" || shape === "segments";
  group
    .style("fill", isStroke || hollow ? "none" : paint)
    .style("stroke", isStroke || hollow || shape === "rectangles" ? paint : "none")
    .attr("fill-opacity", opacity)
    .attr("stroke-opacity", opacity)
    .attr("stroke-width", isStroke ? size : hollow ? 1.5 : 1)
    .attr("stroke-linejoin", "round")
    .attr("stroke-dasharray", dashed ? "6 4" : null);
  if (shape === "points") {
    each("circle").attr("cx", ([x]) => x).attr("cy", ([, y]) => y).attr("r", size);
  } else if (shape === "line" || shape === "area") {
    group.append("path").attr("d", d3.line().defined(isWhole)(rows));
  } else if (shape === "segments") {
    each("path").attr("d", ([x0, x1, y0, y1]) => `M${x0},${y0}L${x1},${y1}`);
  } else if (shape === "rectangles") {
    each("path").attr("d", ([x0, x1, y0, y1]) => `M${x0},${y0}H${x1}V${y1}H${x0}Z`);
  } else {
    each("text").attr("x", ([x]) => x).attr("y", ([, y]) => y).attr("dy", "0.35em")
      .attr("text-anchor", ANCHORS[style.align]).style("font-size", `${size}px`).text(text);
  }
}

function drawLegend(parent, styles) {
  const SWATCHES = {
    points: [[12], [7]],
    line: [[0, 24], [7, 7]],
    segments: [[0], [24], [7], [7]],
    area: [[2, 22, 22, 2], [1, 1, 13, 13]],
    rectangles: [[2], [22], [1], [13]],
    text: [[], []],
  };
  for (const style of styles) {
    const entry = parent.append("span");
    const swatch = entry.append("svg").attr("width", 24).attr("height", 14).append("g");
    drawLayer(swatch, { ...style, size: Math.min(style.size, 6) }, SWATCHES[style.shape]);
    entry.append("span").text(style.label);
  }
}

const scaleOf = (axis, range) =>
  (axis.log ? d3.scaleLog : d3.scaleLinear)([axis.low, axis.high], range);

function withTicks(generator, axis, count) {
  if (!axis.ticks) return generator.ticks(count, axis.log ? ",~g" : undefined).tickSizeOuter(0);
  const names = new Map(axis.ticks);
  return generator.tickValues(names.keys()).tickFormat((tick) => names.get(tick)).tickSizeOuter(0);
}

class PanelView {
  constructor(parent, figure, axes) {
    Object.assign(this, { figure, axes });
    const column = parent.append("div");
    this.title = column.append("div").attr("class", "title");
    this.box = column.append("div").attr("class", "panel");
    this.svg = this.box.append("svg").attr("aria-hidden", true);
  }

  // Draws the axes at their real size, so that text is as large on a phone as anywhere.
  layOut(room) {
    const { x, y, aspect } = this.axes;
    const ticks = y.ticks?.map(([, name]) => name) ?? this.#defaultTicks(y);
    const left = 30 + 7 * Math.max(0, ...ticks.map((name) => name.length));
    const [top, right, bottom] = [8, 16, 42];
    const width = Math.min(room - left - right, aspect ? TALLEST_PANEL / aspect : 640);
    const height = aspect ? width * aspect : Math.min(300, Math.max(190, room * 0.6));
    Object.assign(this, { width, height, shown: [] });
    this.x = scaleOf(x, [left, left + width]);
    this.y = scaleOf(y, [top + height, top]);
    const svg = this.svg.attr("width", left + width + right).attr("height", top + height + bottom);
    this.title.style("width", `${width + right}px`).style("margin-left", `${left}px`);
    svg.selectChildren().remove();
    svg.append("g").attr("transform", `translate(0,${top + height})`)
      .call(withTicks(d3.axisBottom(this.x), x, Math.max(3, width / 80)));
    svg.append("g").attr("transform", `translate(${left},0)`)
      .call(withTicks(d3.axisLeft(this.y), y, 5));
    svg.append("text").attr("class", "name").text(x.label)
      .attr("x", left + width / 2).attr("y", top + height + 36);
    svg.append("text").attr("class", "name").text(y.label)
      .attr("transform", `translate(13,${top + height / 2}) rotate(-90)`);
    this.marks = svg.append("svg").attr("x", left).attr("y", top)
      .attr("width", width).attr("height", height);
  }

  #defaultTicks(axis) {
    const scale = scaleOf(axis, [0, 1]);
    return scale.ticks(5).map(scale.tickFormat(5, axis.log ? ",~g" : undefined));
  }

  // Only the layers that differ from the last frame's are drawn again.
  show({ title, layers }) {
    const { figure, width, height, shown } = this;
    this.title.text(title);
    this.marks.selectChildren().data(layers).join("g").each(function (number, place) {
      if (shown[place] === number) return;
      const [style, text, ...columns] = figure.layers[number];
      const pixels = columns.map((column, at) =>
        figure.columns[column].map((along) =>
          at < columns.length / 2 ? along * width : (1 - along) * height));
      this.replaceChildren();
      drawLayer(d3.select(this), figure.styles[style], pixels, text);
    });
    this.shown = layers;
  }
}

// Each widget builds itself, calls `choose` with the number of a value, and returns a function
// that shows which value is chosen.
const WIDGETS = {
  slider(box, { label, texts }, choose) {
    box.append("span").text(label);
    const longest = Math.max(...texts.map((text) => text.length));
    const output = box.append("output").attr("aria-hidden", true).style("min-width", `${longest}ch`);
    const input = box.append("input").attr("type", "range").attr("max", texts.length - 1)
      .attr("aria-label", label).on("input", ({ target }) => choose(target.valueAsNumber));
    return (at) => {
      input.property("value", at).attr("aria-valuetext", texts[at]);
      output.text(texts[at]);
    };
  },

  choice(box, { label, texts }, choose) {
    box.attr("role", "radiogroup").attr("aria-label", label).append("span").text(label);
    const options = box.selectAll("label").data(d3.range(texts.length)).join("label");
    const inputs = options.append("input").attr("type", "radio").attr("name", label)
      .on("change", (_, at) => choose(at));
    options.append("span").text((at) => ` ${texts[at]}`);
    return (chosen) => inputs.property("checked", (at) => at === chosen);
  },

  button(box, { label, texts }, choose) {
    const button = box.append("button").attr("class", "step").text(label);
    const output = box.append("output");
    return (at) => {
      button.on("click", () => choose((at + 1) % texts.length));
      output.text(texts[at]);
    };
  },

  handle(box, { label, texts, x, y }, choose, panel) {
    box.append("span").text(label);
    const output = box.append("output");
    box.append("span").text("Drag the dashed ring, or select it and use the arrow keys.");
    const grip = panel.box.append("button").attr("class", "grip")
      .attr("aria-label", `${label}. Use the arrow keys to move it.`);
    const nearest = (stops, scale, pixel) =>
      d3.least(d3.range(stops.length), (at) => Math.abs(scale(stops[at]) - pixel));
    const moveTo = ({ clientX, clientY }) => {
      const { left, top } = panel.svg.node().getBoundingClientRect();
      choose(nearest(x, panel.x, clientX - left) * y.length + nearest(y, panel.y, clientY - top));
    };
    panel.svg.on("click", moveTo);
    grip.on("pointerdown", ({ target, pointerId }) => target.setPointerCapture(pointerId));
    grip.on("pointermove", (event) => {
      if (event.target.hasPointerCapture(event.pointerId)) moveTo(event);
    });
    return (at) => {
      const [across, up] = [Math.floor(at / y.length), at % y.length];
      grip.style("left", `${panel.x(x[across])}px`).style("top", `${panel.y(y[up])}px`);
      grip.on("keydown", (event) => {
        const step = ARROWS[event.key];
        if (!step) return;
        event.preventDefault();
        if (across + step[0] in x && up + step[1] in y) choose(at + step[0] * y.length + step[1]);
      });
      output.text(texts[at]);
    };
  },
};

class MovingFigure extends HTMLElement {
  async connectedCallback() {
    if (this.isStarted) return;
    this.isStarted = true;
    const figure = (this.figure = await unpack(this.dataset.frames));
    this.setAttribute("data-lm-suppress-shortcuts", ""); // or JupyterLab takes the arrow keys
    const root = this.attachShadow({ mode: "open" });
    root.innerHTML = `<style>${STYLE}</style><figure></figure>`;
    const body = d3.select(root.lastChild).attr("aria-label", this.querySelector("img").alt);
    const legend = figure.legend.map((style) => figure.styles[style]);
    drawLegend(body.append("div").attr("class", "legend"), legend);
    const row = body.append("div").attr("class", "panels");
    this.panels = figure.axes.map((axes) => new PanelView(row, figure, axes));
    // The caption comes last, so that a change in its length moves nothing under a finger.
    const controls = body.append("div").attr("class", "controls");
    this.caption = body.append("figcaption").attr("aria-live", "polite");
    this.chosen = figure.controls.map((control) => control.start);
    this.widgets = figure.controls.map((control, place) => {
      const box = controls.append("div").attr("class", `control ${control.widget}`);
      const choose = (at) => {
        this.chosen[place] = at;
        this.#show();
      };
      return WIDGETS[control.widget](box, control, choose, this.panels[0]);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.#layOut())).observe(this);
    this.#layOut();
  }

  #layOut() {
    const room = this.clientWidth;
    if (!room || room === this.room) return;
    this.room = room;
    const abreast = Math.max(1, Math.min(this.panels.length, Math.floor(room / NARROWEST_PANEL)));
    for (const panel of this.panels) panel.layOut(Math.floor((room - 1) / abreast));
    this.#show();
  }

  #show() {
    const { controls, frames } = this.figure;
    const number = controls.reduce((sum, { texts }, at) => sum * texts.length + this.chosen[at], 0);
    this.panels.forEach((panel, place) => panel.show(frames[number].panels[place]));
    this.widgets.forEach((show, place) => show(this.chosen[place]));
    this.caption.text(frames[number].caption);
  }
}

customElements.define("workbook-figure", MovingFigure);
