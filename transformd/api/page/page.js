// Polls the API, and keeps the list of transforms up to date.

const POLL_MS = 1500, FEW = 6;
const STANDINGS = ["unknown", "red", "yellow", "stopped", "green"];
const cards = new Map();
let known = [], wake = () => {};

function standingOf({ health, idle, isOutdated }) {
  return isOutdated ? "unknown" : health.status === "green" && idle ? "stopped" : health.status;
}

// The stats, with what only this daemon knows of each transform.
function annotated(transform, daemon) {
  const { id } = transform, isOutdated = Object.hasOwn(daemon.seconds_unread, id), age = isOutdated ? daemon.seconds_unread[id] : 0;
  const isStopped = transform.state === "stopped", isFinished = isStopped && daemon.batches.includes(id);
  const idle = isFinished ? undefined : !daemon.with_file.includes(id) ? "no file" : isStopped ? "stopped" : undefined;
  return { ...transform, idle, isOutdated, readAt: age === null ? null : Date.now() - 1000 * age };
}

// Those that need attention come first.
function showAll() {
  const list = byId("transforms"), isFirst = cards.size === 0;
  const rank = (transform) => STANDINGS.indexOf(standingOf(transform));
  known.sort((a, b) => rank(a) - rank(b));
  for (const [id, card] of cards) {
    if (!known.some((transform) => transform.id === id)) {
      card.root.remove();
      cards.delete(id);
    }
  }
  known.forEach((transform, index) => {
    if (!cards.has(transform.id)) cards.set(transform.id, new Card(transform.id));
    const card = cards.get(transform.id);
    if (list.children[index] !== card.root) list.insertBefore(card.root, list.children[index] ?? null);
    card.root.hidden = !isWanted(transform);
    card.show(transform);
    if (isFirst && index === 0 && known.length <= FEW) card.setOpen(true);
  });
  list.classList.toggle("compact", known.length > FEW);
  byId("filters").hidden = known.length < 2;
  byId("no-match").hidden = known.length === 0 || known.some(isWanted);
}

function isWanted(transform) {
  if (known.length < 2) return true;
  const words = byId("search").value.toLowerCase().split(/\s+/), wanted = byId("standing").value;
  const labels = [standingOf(transform), transform.state, transform.idle && "stopped"];
  const isFound = (word) => transform.id.toLowerCase().includes(word) || labels.includes(word);
  return words.every(isFound) && (!wanted || labels.includes(wanted));
}

function summary() {
  const count = (...standings) => known.filter((transform) => standings.includes(standingOf(transform))).length;
  const unwell = count("red", "yellow"), idle = known.filter((one) => one.idle && !one.isOutdated);
  const stopped = idle.filter((one) => one.state === "stopped").length; // another daemon may run the rest
  const verdicts = [
    count("unknown") && `${count("unknown")} out of reach`,
    unwell && `${unwell} need${unwell === 1 ? "s" : ""} attention`,
    stopped && `${stopped} stopped`,
    idle.length > stopped && `${idle.length - stopped} with no file here`,
  ].filter(Boolean);
  if (!known.length) return ["No transforms", ""];
  const tone = count("unknown", "red") ? "red" : verdicts.length ? "yellow" : "green";
  return [`${known.length} transform${known.length === 1 ? "" : "s"}, ${verdicts.join(", ") || "all healthy"}`, tone];
}

function showHeader([text, tone], trouble) {
  const times = known.filter((one) => one.isOutdated && one.readAt).map((one) => one.readAt);
  const age = times.length ? ` The faded figures are from ${moment(Math.min(...times), { withZone: true })}.` : "";
  say(byId("notice"), trouble && trouble + age);
  byId("overall").className = tone;
  fill(byId("overall"), text);
  document.title = `transformd: ${text}`;
}

function showToken() {
  byId("token-form").hidden = session.facts.token === "api";
  byId("forget").hidden = !session.token;
  say(byId("token-advice"), tokenAdvice());
}

// Gives what keeps the figures from being current, if anything does.
async function readStats() {
  const { daemon } = session.facts;
  known = daemon ? (await get("_transform/_stats")).transforms.map((one) => annotated(one, daemon)) : [];
  const cause = daemon?.trouble ?? known.find((one) => one.isOutdated)?.reason;
  return cause ? `The database is out of reach: ${cause}.` : "";
}

async function update() {
  try {
    await session.refresh();
    showToken();
    const trouble = await readStats();
    showHeader(session.facts.daemon ? summary() : ["Needs a token", "yellow"], trouble);
  } catch (error) {
    known = known.map((transform) => ({ ...transform, isOutdated: true }));
    showHeader(["Not connected", "red"], error.message);
  }
  showAll();
}

byId("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  session.untried = [byId("token").value.trim()].filter(Boolean);
  byId("token").value = "";
  wake();
});
byId("forget").addEventListener("click", () => {
  session.keep("");
  wake();
});
byId("filters").addEventListener("input", showAll);
document.addEventListener("visibilitychange", () => wake());
addEventListener("hashchange", () => {
  session.takeFromAddress();
  wake();
});
session.takeFromAddress();
for (;;) {
  const woken = new Promise((resolve) => (wake = resolve));
  if (!document.hidden || !cards.size) await update();
  await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, POLL_MS))]);
}
