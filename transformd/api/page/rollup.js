// The chart of what a transform's destination holds.

const MENDED_MS = 12000, FILLING_BUCKETS = 2, MINUTE_MS = 60000, DAY_MS = 86400000;

class Rollup {
  constructor(root, path) {
    Object.assign(this, { path, choice: root.querySelector("select"), caption: root.querySelector(".caption") });
    this.chart = new Chart(root.querySelector(".chart"));
    this.choice.addEventListener("change", () => {
      this.column = this.choice.value;
      this.load();
    });
  }

  async load() {
    const { column } = this;
    try {
      if (rollupAdvice()) throw new Error(rollupAdvice());
      const drawn = await get(`${this.path}/_chart${column ? `?column=${encodeURIComponent(column)}` : ""}`);
      if (column === this.column && !rollupAdvice()) this.show(drawn);
    } catch (error) {
      Object.assign(this, { column: undefined, earlier: undefined });
      this.choice.hidden = true;
      fill(this.caption);
      this.chart.replaceWith(hint(error.message));
    }
  }

  show(drawn) {
    const { columns, column, series, group_count: groups, time_zone: zone } = drawn;
    fill(this.choice, ...columns.map((name) => element("option", { value: name }, name)));
    this.choice.hidden = !column;
    if (this.choice.value !== column) this.choice.value = column;
    const notes = [groups > series.length && `Largest ${series.length} of ${figure(groups)} groups`, zone && `Buckets in ${zone}`];
    fill(this.caption, notes.filter(Boolean).join(" \u00B7 "));
    if (!column) return this.chart.replaceWith(hint("It has no column of numbers to chart."));
    if (!drawn.over_time) return this.chart.replaceWith(rankingOf(series));
    const starts = Object.keys(drawn.utc_offsets_millis).map(Number).sort((a, b) => a - b);
    const step = drawn.interval_millis ?? Math.min(...starts.slice(1).map((x, at) => x - starts[at]));
    this.chart.draw(this.withMending(drawn, starts, bucketLabels(drawn, starts, step)), {
      bars: series.length === 1, height: 170, step, key: [["an old bucket that has just changed", "mended"]],
    });
  }

  // Marks the values that came, went or changed lately, but for those of the newest buckets, which are still filling.
  withMending(drawn, starts, labels) {
    const now = performance.now(), earlier = this.earlier?.column === drawn.column ? this.earlier : undefined;
    const series = drawn.series.map(({ name, points }) => {
      // A group that has only now become one of the largest may have been there all along.
      const before = earlier?.points.get(name) ?? (earlier?.isWhole ? new Map() : undefined);
      const fresh = new Map(points.map(([x, y]) => [x, { x, y, label: labels.get(x) }]));
      for (const [x, old] of before ?? []) {
        if (!fresh.has(x) && x >= starts[0]) fresh.set(x, { ...old, y: null });
      }
      for (const point of fresh.values()) {
        const old = before?.get(point.x), isOld = point.x < earlier?.fillingFrom;
        point.changedAt = before && isOld && (old?.y ?? null) !== point.y ? now : old?.changedAt;
        point.isMended = now - point.changedAt < MENDED_MS;
      }
      return { name, points: [...fresh.values()].filter((p) => p.y !== null || p.isMended).sort((a, b) => a.x - b.x) };
    });
    this.earlier = {
      column: drawn.column,
      isWhole: drawn.group_count === series.length,
      fillingFrom: starts.at(-1) - (FILLING_BUCKETS - 1) * (drawn.interval_millis ?? 0),
      points: new Map(series.map(({ name, points }) => [name, new Map(points.map((point) => [point.x, point]))])),
    };
    return series;
  }
}

// In the buckets' own zone, and no finer than they are.
function bucketLabels(drawn, starts, step) {
  const clocks = starts.map((x) => new Date(x + drawn.utc_offsets_millis[x]));
  const today = new Date(Date.now() + drawn.utc_offsets_millis[starts.at(-1)]);
  const areAll = (test) => clocks.every(test), areWhole = (length) => areAll((clock) => clock % length === 0);
  const areDays = step >= DAY_MS && areWhole(DAY_MS);
  const areMonths = areDays && step >= 28 * DAY_MS && areAll((clock) => clock.getUTCDate() === 1);
  const areToday = areAll((clock) => Math.floor(clock / DAY_MS) === Math.floor(today / DAY_MS));
  const format = new Intl.DateTimeFormat(undefined, areMonths ? { timeZone: "UTC", ...YEAR, month: "short" } : {
    timeZone: "UTC",
    ...(!areAll((clock) => clock.getUTCFullYear() === today.getUTCFullYear()) && YEAR),
    ...((areDays || !areToday) && DAY),
    ...(!areDays && CLOCK),
    ...(!areWhole(MINUTE_MS) && SECONDS),
    ...(!areWhole(1000) && { fractionalSecondDigits: 3 }),
  });
  return new Map(starts.map((x, at) => [x, Number.isNaN(clocks[at].getTime()) ? String(x) : format.format(clocks[at])]));
}

