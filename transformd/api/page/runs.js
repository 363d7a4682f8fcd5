// A transform's recent runs: two charts, a table of the same runs, and all the figures of a chosen one.

const RUNS_SHOWN = 60;
const rowsRead = (run) => run.documents_processed + run.documents_swept;
const keyOf = (run) => `${run.kind} ${run.started_at}`;

class Runs {
  constructor(root, path) {
    Object.assign(this, { path, runs: [], part: (selector) => root.querySelector(selector) });
    const chooseCharted = (x) => this.choose(this.charted[x]);
    this.times = new Chart(this.part(".times .chart"), chooseCharted);
    this.rows = new Chart(this.part(".rows .chart"), chooseCharted);
    this.part("select").addEventListener("change", () => this.showTable());
    this.part("tbody").addEventListener("click", (event) => {
      const key = event.target.closest("tr")?.dataset.run;
      this.choose(this.runs.find((run) => keyOf(run) === key && key !== this.chosenKey));
    });
  }

  async load() {
    this.runs = (await get(`${this.path}/_runs?size=${RUNS_SHOWN}&fold=true`)).runs;
    this.charted = this.runs.filter((run) => !run.error).reverse();
    const labels = this.charted.map((run) => moment(run.timestamp_millis));
    const series = (name, value) => ({ name, points: this.charted.map((run, x) => ({ x, y: value(run), label: labels[x] })) });
    this.times.draw([series("whole run", (run) => run.duration_in_ms)], { bars: true });
    this.rows.draw([series("read", rowsRead), series("written", (run) => run.documents_indexed)], { logarithmic: true });
    this.showTable();
  }

  choose(run) {
    this.chosenKey = run && keyOf(run);
    this.part(".chosen-run").hidden = !run;
    fill(this.part(".chosen-run"), ...(run ? factList(figuresOf(run)) : []));
    this.showTable();
  }

  showTable() {
    const runs = [...this.runs];
    if (this.part("select").value === "slowest") runs.sort((a, b) => b.duration_in_ms - a.duration_in_ms);
    fill(this.part("tbody"), ...runs.map((run) => rowOf(run, keyOf(run) === this.chosenKey)));
  }
}

function figuresOf(run) {
  const start = { Started: moment(run.timestamp_millis), Kind: run.kind, Checkpoint: figure(run.checkpoint) };
  if (run.error) return start;
  const figures = {
    "Whole run, ms": run.duration_in_ms,
    "Reading, ms": run.search_time_in_ms,
    "Writing, ms": run.index_time_in_ms,
    "Rows read": rowsRead(run),
    "Rows written": run.documents_indexed,
    "Rows deleted": run.documents_deleted,
    "Rows too late": run.documents_too_late,
    "Buckets merged": run.buckets_merged,
    "Buckets rebuilt": run.buckets_rebuilt,
  };
  return { ...start, ...Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, figure(value)])) };
}

function rowOf(run, isChosen) {
  const cell = (text, kind = "") => element("td", { class: kind }, text), wide = (n) => cell(figure(n), "wide");
  const row = (...cells) => element(
    "tr", { "data-run": keyOf(run), class: isChosen ? "chosen" : "" },
    cell(element("button", { "aria-pressed": isChosen }, moment(run.timestamp_millis))), ...cells,
  );
  if (run.error) {
    const repeats = run.repeats > 1 ? `${figure(run.repeats)} times since ${moment(run.since_millis)}: ` : "";
    return row(element("td", { class: "error", colspan: 8 }, repeats + run.error));
  }
  return row(
    cell(run.kind), wide(run.checkpoint), cell(run.duration_in_ms.toFixed(1)), cell(figure(rowsRead(run))),
    ...[run.documents_indexed, run.documents_deleted, run.buckets_merged, run.buckets_rebuilt].map(wide),
  );
}

