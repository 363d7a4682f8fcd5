// Charts. A series is {name, points}, and a point is {x, y, label, isMended}, in order of x.

const MARGIN = { left: 44, right: 6, top: 8, bottom: 20 };
const LETTER_WIDTH = 7, LABEL_SPACE = 24, MOST_LABELS = 6, FEW_EMPTY_SLOTS = 30, CUT_SLOTS = 2;

// Round values that span zero and all of `values`.
function gridLines(values) {
  const low = Math.min(0, ...values), high = Math.max(0, ...values);
  const rough = (high / 4 - low / 4) || 0.25, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step), last = Math.max(Math.ceil(high / step), first + 1);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

// Zero and powers of ten, so that one build does not flatten every checkpoint.
function logarithmicGridLines(values) {
  const digits = Math.ceil(Math.log10(Math.max(10, ...values))), stride = Math.ceil(digits / 4);
  return [0, ...Array.from({ length: Math.ceil(digits / stride) }, (_, index) => 10 ** (stride * (index + 1)))];
}

// Each x gets a slot, as does each step with no point. The longest gaps are cut if they would squeeze the rest.
function columnsOf(points, step) {
  const sorted = [...new Map(points.map((point) => [point.x, point])).values()].sort((a, b) => a.x - b.x);
  const gaps = sorted.map(({ x }, at) => (at ? Math.max(0, Math.round((x - sorted[at - 1].x) / step) - 1) : 0));
  let spare = Math.max(sorted.length, FEW_EMPTY_SLOTS), slot = -1;
  const tooLong = [...gaps].sort((a, b) => a - b).find((gap) => (spare -= gap) < 0) ?? Infinity;
  return sorted.map(({ x, label }, at) => {
    const isAfterCut = gaps[at] >= tooLong && gaps[at] > CUT_SLOTS;
    slot += 1 + (isAfterCut ? CUT_SLOTS : gaps[at]);
    return { x, label, slot, isAfterCut };
  });
}

// Pointing at a column, touching it or using the arrow keys puts its values in the legend.
class Chart {
  constructor(root, onChoose = () => {}) {
    Object.assign(this, { root, columns: [] });
    const point = (x) => {
      if (x === this.pointedAt) return;
      this.pointedAt = x;
      this.redraw();
    };
    const choose = (x) => {
      point(x);
      if (x !== undefined) onChoose(x);
    };
    root.addEventListener("pointermove", (event) => point(this.xUnder(event)));
    root.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(undefined));
    root.addEventListener("click", (event) => choose(this.xUnder(event)));
    root.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key], { columns } = this;
      const at = columns.findIndex(({ x }) => x === this.pointedAt);
      if (move) choose(columns.at(at < 0 ? -1 : (at + move) % columns.length)?.x);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.redraw())).observe(root);
  }

  xUnder(event) {
    const left = event.target.closest(".plot")?.getBoundingClientRect().left;
    if (left === undefined) return undefined;
    const distance = (column) => Math.abs(left + this.place.x(column.x) - event.clientX);
    return this.columns.reduce((best, column) => (distance(column) < distance(best) ? column : best)).x;
  }

  replaceWith(...children) {
    Object.assign(this, { series: undefined, columns: [] });
    fill(this.root, ...children);
  }

  draw(series, style) {
    if (!series.some((one) => present(one).length)) return this.replaceWith(hint("Nothing yet."));
    Object.assign(this, { series, style });
    this.redraw();
  }

  redraw() {
    const { series, style } = this, width = this.root.clientWidth;
    if (!series || !width) return;
    const { bars = false, logarithmic = false, height = 120, step = 1, key = [] } = style;
    const grid = (logarithmic ? logarithmicGridLines : gridLines)(series.flatMap(present).map((point) => point.y));
    const warp = logarithmic ? Math.log1p : (y) => y, [bottom, top] = [warp(grid[0]), warp(grid.at(-1))];
    const columns = (this.columns = columnsOf(series.flatMap((one) => one.points), step));
    const slots = new Map(columns.map(({ x, slot }) => [x, slot]));
    const slotWidth = (width - MARGIN.left - MARGIN.right) / (columns.at(-1).slot + 1);
    const place = (this.place = {
      width, height, slots, slotWidth,
      x: (x) => MARGIN.left + (slots.get(x) + 0.5) * slotWidth,
      y: (y) => MARGIN.top + ((top - warp(y)) / (top - bottom)) * (height - MARGIN.top - MARGIN.bottom),
    });
    const pointed = columns.find(({ x }) => x === this.pointedAt);
    const marks = series.map((one, index) =>
      element("g", { class: `series-${index}` }, ...(bars ? barsOf : lineOf)(one, place), ...emptied(one, place)));
    const cursor = element("g", {}, ...(pointed ? [upright(place.x(pointed.x), place, "cursor")] : []));
    const label = series.map((one) => one.name).join(", ");
    const frame = { class: "plot", width, height, tabindex: 0, role: "img", "aria-label": label };
    fill(this.root, element("svg", frame, axes(grid, columns, place), cursor, ...marks), legendOf(series, pointed, key));
  }
}

const present = (one) => one.points.filter((point) => point.y !== null);
const upright = (x, place, kind) =>
  element("line", { class: kind, x1: x, x2: x, y1: MARGIN.top, y2: place.height - MARGIN.bottom });

function legendOf(series, pointed, key) {
  const entries = series.map((one, index) => {
    const y = one.points.find((point) => point.x === pointed?.x)?.y ?? null;
    const value = pointed ? [element("b", {}, ` ${y === null ? "none" : figure(y)}`)] : [];
    return element("span", { class: `series-${index}` }, nameOf(one, series), ...value);
  });
  if (pointed) entries.unshift(element("b", {}, pointed.label));
  else entries.push(...key.map(([name, tone]) => element("span", { class: tone }, name)));
  return element("p", { class: "legend", "aria-live": pointed ? "polite" : "off" }, ...entries);
}

function axes(grid, columns, place) {
  const rules = grid.flatMap((value) => [
    element("line", { x1: MARGIN.left, x2: place.width - MARGIN.right, y1: place.y(value), y2: place.y(value) }),
    element("text", { x: MARGIN.left - 6, y: place.y(value) + 4, "text-anchor": "end" }, brief(value)),
  ]);
  const cuts = columns.filter((column) => column.isAfterCut)
    .map(({ x }) => upright(place.x(x) - ((CUT_SLOTS + 1) / 2) * place.slotWidth, place, "cut"));
  return element("g", {}, ...rules, ...cuts, ...labelsOf(columns, place));
}

// The newest, the oldest, and then as many of the others as have room.
function labelsOf(columns, place) {
  const placed = [], count = Math.min(columns.length, MOST_LABELS);
  const spread = Array.from({ length: count - 1 }, (_, n) => columns[Math.round((n * (columns.length - 1)) / (count - 1))]);
  for (const { x, label } of [columns.at(-1), ...spread]) {
    const half = (label.length * LETTER_WIDTH) / 2, middle = Math.max(MARGIN.left + half, Math.min(place.x(x), place.width - half));
    const hasRoom = placed.every((other) => Math.abs(other.middle - middle) >= other.half + half + LABEL_SPACE);
    if (hasRoom) placed.push({ middle, half, label });
  }
  return placed.sort((a, b) => a.middle - b.middle).map(({ middle, label }) =>
    element("text", { class: "when", x: middle, y: place.height - 5, "text-anchor": "middle" }, label));
}

function barsOf(one, place) {
  const width = Math.max(1, Math.min(place.slotWidth * 0.8, 32));
  return present(one).map((point) => {
    const height = Math.max(1, Math.abs(place.y(0) - place.y(point.y))), y = place.y(0) - (point.y < 0 ? 0 : height);
    return element("rect", { x: place.x(point.x) - width / 2, y, width, height, class: point.isMended ? "mended" : "" });
  });
}

const dotOf = ({ x, y, isMended }, place) =>
  element("circle", { cx: place.x(x), cy: place.y(y ?? 0), r: isMended ? 3.5 : 1.8, class: isMended ? "mended" : "" });
const emptied = (one, place) => one.points.filter((p) => p.y === null && p.isMended).map((p) => dotOf(p, place));

// The line breaks where there is no value.
function lineOf(one, place) {
  const points = present(one);
  const moves = points.map(({ x, y }, at) =>
    `${place.slots.get(points[at - 1]?.x) + 1 === place.slots.get(x) ? "L" : "M"}${place.x(x)},${place.y(y)}`);
  return [element("path", { d: moves.join("") }), ...points.map((point) => dotOf(point, place))];
}

// For a rollup with no time: one bar for each group.
function rankingOf(series) {
  if (!series.length) return hint("Nothing yet.");
  const most = Math.max(...series.map((one) => Math.abs(one.points[0][1]))) || 1;
  return element("div", { class: "ranking" }, ...series.flatMap((one) => {
    const [[, value]] = one.points;
    const bar = element("rect", { width: `${100 * (Math.abs(value) / most)}%`, height: "100%", rx: 2 });
    const tone = value < 0 ? "series-3" : "series-0";
    return [nameOf(one, series), element("svg", { class: tone }, bar), element("span", {}, value === null ? "none" : figure(value))];
  }));
}

