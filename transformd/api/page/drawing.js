// Elements, figures and charts. Text only ever goes into text nodes.

const SVG_TAGS = new Set(["svg", "g", "line", "rect", "circle", "polyline", "text", "title"]);
const MARGIN = { left: 44, right: 6, top: 8, bottom: 20 };

function element(tag, attributes, ...children) {
  const made = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// What has not changed is left alone, so that a selection or a tooltip survives an update.
function fill(parent, ...children) {
  const fresh = parent.cloneNode();
  fresh.append(...children);
  if (!fresh.isEqualNode(parent)) parent.replaceChildren(...fresh.childNodes);
}

const hint = (text) => element("p", { class: "hint" }, text);
const figure = (value) => value.toLocaleString(undefined, { maximumFractionDigits: 2 });
const brief = (value) =>
  value.toLocaleString(undefined, { notation: "compact", maximumSignificantDigits: 3 });

function lapse(seconds) {
  const [length, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([n]) => seconds >= 2 * n) ?? [1, "s"];
  return `${(seconds / length).toFixed(seconds > 0 && seconds < 10 ? 1 : 0)} ${unit}`;
}

// In the browser's zone. The day is left out if it is today.
function moment(time, { seconds = true } = {}) {
  const date = new Date(time), today = new Date();
  if (Number.isNaN(date.getTime())) return String(time);
  const day = date.toDateString() === today.toDateString() ? {} : { month: "short", day: "numeric" };
  const year = date.getFullYear() === today.getFullYear() ? {} : { year: "numeric" };
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23", ...(seconds && { second: "2-digit" }) };
  return date.toLocaleString(undefined, { ...year, ...day, ...clock });
}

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

// A series is {name, points}, and a point is {x, y, label, isMended}, in order of x.
function drawChart(parent, series, { bars = false, logarithmic = false, height = 120, key = [] } = {}) {
  const points = series.flatMap((one) => one.points).filter((point) => point.y !== null);
  if (!points.length) return fill(parent, hint("Nothing yet."));
  const width = parent.clientWidth, warp = logarithmic ? Math.log1p : (y) => y;
  const grid = (logarithmic ? logarithmicGridLines : gridLines)(points.map((point) => point.y));
  const [bottom, top] = [warp(grid[0]), warp(grid.at(-1))];
  const columns = [...new Map(points.map((point) => [point.x, point])).values()].sort((a, b) => a.x - b.x);
  const gaps = columns.slice(1).map((point, index) => point.x - columns[index].x);
  const step = gaps.length ? Math.min(...gaps) : 1;
  const scale = (width - MARGIN.left - MARGIN.right) / (columns.at(-1).x - columns[0].x + step);
  const place = {
    x: (x) => MARGIN.left + (x - columns[0].x + step / 2) * scale,
    y: (y) => MARGIN.top + ((top - warp(y)) / (top - bottom)) * (height - MARGIN.top - MARGIN.bottom),
    barWidth: Math.max(1, Math.min(step * scale * 0.8, 32)),
  };
  const marks = series.map((one, index) =>
    element("g", { class: `series-${index}` }, ...(bars ? barsOf : lineOf)(one, place)));
  const label = series.map((one) => one.name).join(", ");
  const legend = [...series.map((one, index) => [one.name, `series-${index}`]), ...key];
  fill(
    parent,
    element("svg", { width, height, role: "img", "aria-label": label }, ...axes(grid, columns, place, width, height), ...marks),
    element("p", { class: "legend" }, ...legend.map(([name, tone]) => element("span", { class: tone }, name))),
  );
}

function axes(grid, columns, place, width, height) {
  const count = Math.min(columns.length, Math.max(2, Math.floor(width / 190)));
  const labels = Array.from({ length: count }, (_, index) => {
    const point = columns[Math.round((index * (columns.length - 1)) / Math.max(count - 1, 1))];
    const anchor = columns.length < 3 ? "middle" : index === 0 ? "start" : index === count - 1 ? "end" : "middle";
    return element("text", { x: place.x(point.x), y: height - 5, "text-anchor": anchor }, point.label);
  });
  const rules = grid.flatMap((value) => [
    element("line", { x1: MARGIN.left, x2: width - MARGIN.right, y1: place.y(value), y2: place.y(value) }),
    element("text", { x: MARGIN.left - 6, y: place.y(value) + 4, "text-anchor": "end" }, brief(value)),
  ]);
  return [...rules, ...labels];
}

const tooltip = (one, point) => element("title", {}, `${point.label}, ${one.name}: ${figure(point.y)}`);
const present = (one) => one.points.filter((point) => point.y !== null);

function barsOf(one, place) {
  return present(one).map((point) => element("rect", {
    x: place.x(point.x) - place.barWidth / 2,
    y: Math.min(place.y(point.y), place.y(0)),
    width: place.barWidth,
    height: Math.abs(place.y(0) - place.y(point.y)),
    class: point.isMended ? "mended" : "",
  }, tooltip(one, point)));
}

function lineOf(one, place) {
  const points = present(one);
  const dots = points.map((point) => element("circle", {
    cx: place.x(point.x), cy: place.y(point.y), r: point.isMended ? 3.5 : 1.6, class: point.isMended ? "mended" : "",
  }, tooltip(one, point)));
  return [element("polyline", { points: points.map((p) => `${place.x(p.x)},${place.y(p.y)}`).join(" ") }), ...dots];
}

// For a rollup with no time: one bar for each group.
function drawRanking(parent, series) {
  const rows = series.map((one) => [one.name, one.points[0].y]).filter(([, value]) => value !== null);
  if (!rows.length) return fill(parent, hint("Nothing yet."));
  const most = Math.max(...rows.map(([, value]) => Math.abs(value))) || 1;
  fill(parent, element("div", { class: "ranking" }, ...rows.flatMap(([name, value]) => {
    const bar = element("div", {});
    bar.style.width = `${(100 * Math.abs(value)) / most}%`;
    return [element("span", {}, name), bar, element("span", {}, figure(value))];
  })));
}

