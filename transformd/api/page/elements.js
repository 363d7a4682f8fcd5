// Elements and figures. Text only ever goes into text nodes.

const SVG_TAGS = new Set(["svg", "g", "line", "rect", "circle", "path", "text"]);
const LONG_NAME = 40, NAME_ENDS = 12, AROUND_DIFFERENCE = 6;
const byId = (id) => document.getElementById(id);

function element(tag, attributes, ...children) {
  const made = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Nodes are changed in place, so that focus, a selection or a touch survives an update.
function fill(parent, ...children) {
  const fresh = [...element("div", {}, ...children).childNodes], present = [...parent.childNodes];
  present.slice(fresh.length).forEach((node) => node.remove());
  fresh.forEach((node, index) => (present[index] ? patch(present[index], node) : parent.append(node)));
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!old.attributes || old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  fill(old, ...fresh.childNodes);
}

function say(place, text) {
  fill(place, text);
  place.hidden = !text;
}

const hint = (text) => element("p", { class: "hint" }, text);
const factList = (facts) =>
  Object.entries(facts).map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
const figure = (value) =>
  value.toLocaleString(undefined, Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 });

function brief(value) {
  const isExtreme = value !== 0 && (Math.abs(value) < 0.001 || Math.abs(value) >= 1e15);
  return value.toLocaleString(undefined, { notation: isExtreme ? "scientific" : "compact", maximumSignificantDigits: 3 });
}

function lapse(seconds) {
  const [length, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([n]) => seconds >= 2 * n) ?? [1, "s"];
  return `${(seconds / length).toFixed(seconds > 0 && seconds < 10 ? 1 : 0)} ${unit}`;
}

const YEAR = { year: "numeric" }, DAY = { month: "short", day: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }, SECONDS = { second: "2-digit" };

// In the browser's zone. The day is left out if it is today.
function moment(time, { withZone = false } = {}) {
  const date = new Date(time), today = new Date();
  if (Number.isNaN(date.getTime())) return String(time);
  return date.toLocaleString(undefined, {
    ...(date.getFullYear() !== today.getFullYear() && YEAR),
    ...(date.toDateString() !== today.toDateString() && DAY),
    ...CLOCK, ...SECONDS, ...(withZone && { timeZoneName: "short" }),
  });
}

// A long name keeps its ends, and each place where it first differs from one of the others.
function shortened(name, others) {
  const letters = [...name];
  if (letters.length <= LONG_NAME) return name;
  const differences = others.map((other) => [...other]).map((other) => letters.findIndex((l, at) => l !== other[at]));
  const isKept = (at) =>
    at < NAME_ENDS || at >= letters.length - NAME_ENDS || differences.some((d) => Math.abs(at - d) <= AROUND_DIFFERENCE);
  return letters.map((letter, at) => (isKept(at) ? letter : isKept(at - 1) ? "\u2026" : "")).join("");
}

// Hovering shows the whole name as a tooltip, and a tap or the keyboard shows it in place.
function nameOf(one, series) {
  const short = shortened(one.name, series.map((other) => other.name));
  if (short === one.name) return element("span", {}, short);
  const forms = [element("span", { class: "short" }, short), element("span", { class: "whole" }, one.name)];
  return element("span", { class: "long-name", title: one.name, tabindex: 0 }, ...forms);
}

