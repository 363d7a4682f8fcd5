// Polls the API, and keeps a card for each transform up to date.

const POLL_MS = 1500, TIMEOUT_MS = 8000, MENDED_MS = 12000, RUNS_CHARTED = 60, RUNS_LISTED = 6;
const SEVERITY = ["red", "yellow", "green"];
const cards = new Map();
const byId = (id) => document.getElementById(id);

// The token stays in this tab. It may come in the address's fragment, which no server sees.
function setToken(token) {
  sessionStorage.setItem("token", token);
  byId("token-form").hidden = Boolean(token);
  byId("forget").hidden = !token;
  byId("token").value = "";
}

function takeTokenFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  setToken(given ?? sessionStorage.getItem("token") ?? "");
  if (given) history.replaceState(null, "", location.pathname);
}

async function get(path) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
    throw new Error("The daemon does not answer, so this page is out of date. Check that it is running.");
  });
  if (response.status === 401) throw new Error("This needs a valid token. Enter one above.");
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.reason);
  return body;
}

class Card {
  constructor(id) {
    this.path = `_transform/${encodeURIComponent(id)}`;
    this.root = byId("card").content.firstElementChild.cloneNode(true);
    this.values = new Map();
    this.part(".name").textContent = id;
    this.part(".heading").addEventListener("click", () => this.setOpen(!this.isOpen));
    this.part("select").addEventListener("change", (event) => {
      this.column = event.target.value;
      this.values.clear();
      this.showRollup();
    });
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  setOpen(isOpen) {
    this.isOpen = isOpen;
    this.part(".heading").setAttribute("aria-expanded", isOpen);
    this.part(".detail").hidden = !isOpen;
    this.showDetail();
  }

  show(transform) {
    const { health, state, reason, lag_seconds: lag, checkpointing } = transform;
    const percent = checkpointing.next?.checkpoint_progress.percent_complete;
    const isBuilding = state === "indexing", bar = this.part("progress");
    this.part(".health").className = `health ${health.status}`;
    fill(this.part(".health"), health.status);
    fill(this.part(".state"), isBuilding && percent !== undefined ? `${state} ${Math.floor(percent)}%` : state);
    fill(this.part(".lag"), lag === null ? "" : `lag ${transform.lag_doubt ? "\u2264 " : ""}${lapse(lag)}`);
    bar.hidden = !isBuilding;
    if (percent === undefined) bar.removeAttribute("value");
    else bar.value = percent;
    const issues = health.issues.map((issue) =>
      element("p", { class: `issue ${issue.status}` }, element("strong", {}, issue.issue), issue.details));
    if (reason && reason !== health.issues[0]?.details) issues.push(element("p", { class: "issue" }, reason));
    fill(this.part(".issues"), ...issues);
    fill(this.part(".facts"), ...factsOf(transform));
    this.showDetail();
  }

  // One request of each kind at a time, and fewer if the rollup is slow to read.
  async showDetail() {
    if (!this.isOpen || this.isLoading) return;
    this.isLoading = true;
    const began = performance.now();
    await Promise.allSettled([this.showRuns(), this.showRollup()]);
    setTimeout(() => (this.isLoading = false), 4 * (performance.now() - began));
  }

  async showRuns() {
    const { runs } = await get(`${this.path}/_runs?size=${RUNS_CHARTED}`);
    const done = runs.filter((run) => !run.error).reverse();
    const series = (name, value) => ({
      name, points: done.map((run, x) => ({ x, y: value(run), label: moment(run.timestamp_millis) })),
    });
    drawChart(this.part(".times .chart"), [series("whole run", (run) => run.duration_in_ms)], { bars: true });
    const rows = [series("read", rowsRead), series("written", (run) => run.documents_indexed)];
    drawChart(this.part(".rows .chart"), rows, { logarithmic: true });
    fill(this.part("tbody"), ...runs.slice(0, RUNS_LISTED).map(rowOf));
  }

  async showRollup() {
    const place = this.part(".rollup .chart"), choice = this.part("select"), { column } = this;
    try {
      if (!sessionStorage.getItem("token")) throw new Error("Enter the API token above to see the rollup itself.");
      const chart = await get(`${this.path}/_chart${column ? `?column=${encodeURIComponent(column)}` : ""}`);
      if (column !== this.column) return;
      fill(choice, ...chart.columns.map((name) => element("option", { value: name }, name)));
      Object.assign(choice, { hidden: !chart.column, value: chart.column });
      const series = this.withMending(chart.series);
      const style = { bars: series.length === 1, height: 170, key: [["an old bucket that has just changed", "mended"]] };
      (chart.over_time ? drawChart : drawRanking)(place, series, style);
    } catch (error) {
      [choice.hidden, this.column] = [true, undefined];
      fill(place, hint(error.message));
    }
  }

  // Marks the values that changed lately, but for those of the newest buckets, which are still filling.
  withMending(series) {
    const now = performance.now(), before = this.values;
    this.values = new Map();
    return series.map(({ name, points }) => ({
      name,
      points: points.map(([x, y], index) => {
        const key = `${x} ${name}`, seen = before.get(key);
        const hasChanged = seen && seen.y !== y && index < points.length - 2;
        const changedAt = hasChanged ? now : seen?.changedAt;
        this.values.set(key, { y, changedAt });
        return { x, y, label: moment(x, { seconds: x % 60000 !== 0 }), isMended: now - changedAt < MENDED_MS };
      }),
    }));
  }
}

const rowsRead = (run) => run.documents_processed + run.documents_swept;

function factsOf({ stats, checkpointing, ...transform }) {
  const time = (value, none) => (value ? moment(value) : none);
  const facts = {
    "Complete until": time(transform.complete_until, "not yet"),
    "Verified at": time(transform.verified_at, "not yet"),
    "Sealed before": time(transform.sealed_before, "nothing sealed"),
    "Last checkpoint": figure(checkpointing.last.checkpoint),
    "Rows read": figure(stats.documents_processed),
    "Rows written": figure(stats.documents_indexed),
    "Changes waiting": figure(checkpointing.operations_behind),
    "Rows too late": figure(stats.documents_too_late),
  };
  return Object.entries(facts).map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value)));
}

function rowOf(run) {
  const cell = (text, kind = "") => element("td", { class: kind }, text);
  const start = [cell(moment(run.timestamp_millis)), cell(run.kind)];
  if (run.error) return element("tr", {}, ...start, element("td", { class: "error", colspan: 7 }, run.error));
  const others = [run.documents_deleted, run.buckets_merged, run.buckets_rebuilt];
  return element(
    "tr", {}, ...start, cell(figure(run.checkpoint), "wide"), cell(run.duration_in_ms.toFixed(1)),
    cell(figure(rowsRead(run))), cell(figure(run.documents_indexed)), ...others.map((n) => cell(figure(n), "wide")),
  );
}

// The least healthy come first.
function showAll(transforms) {
  const list = byId("transforms"), isFirst = cards.size === 0;
  const severity = (transform) => SEVERITY.indexOf(transform.health.status);
  transforms.sort((a, b) => severity(a) - severity(b));
  for (const [id, card] of cards) {
    if (!transforms.some((transform) => transform.id === id)) {
      card.root.remove();
      cards.delete(id);
    }
  }
  transforms.forEach((transform, index) => {
    if (!cards.has(transform.id)) cards.set(transform.id, new Card(transform.id));
    const card = cards.get(transform.id);
    if (list.children[index] !== card.root) list.insertBefore(card.root, list.children[index] ?? null);
    card.show(transform);
    if (isFirst && index === 0) card.setOpen(true);
  });
  const unwell = transforms.filter((transform) => transform.health.status !== "green").length;
  const all = `${transforms.length} transform${transforms.length === 1 ? "" : "s"}`;
  const verdict = unwell ? `${unwell} need${unwell === 1 ? "s" : ""} attention` : "all healthy";
  showOverall(transforms.length ? `${all}, ${verdict}` : "No transforms", transforms[0]?.health.status ?? "");
}

function showOverall(text, tone) {
  byId("overall").className = tone;
  fill(byId("overall"), text);
  document.title = `transformd: ${text}`;
}

async function update() {
  let trouble = "";
  try {
    showAll((await get("_transform/_stats")).transforms);
  } catch (error) {
    trouble = error.message;
    showOverall("Not connected", "red");
  }
  fill(byId("notice"), trouble);
  byId("notice").hidden = !trouble;
  byId("transforms").classList.toggle("stale", Boolean(trouble));
}

byId("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(byId("token").value.trim());
  update();
});
byId("forget").addEventListener("click", () => {
  setToken("");
  update();
});
addEventListener("hashchange", takeTokenFromAddress);
takeTokenFromAddress();
for (;;) {
  if (!document.hidden || !cards.size) await update();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
