// One transform: a line of its health, its issues, and when opened its figures and charts.

const CURES = {
  stopped: (id) => `It is stopped, so its rollup falls behind. Resume it with "transformd start ${id}".`,
  "no file": () => "This daemon has no file for it, so does not run it. Its data is kept.",
};

class Card {
  constructor(id) {
    const path = `_transform/${encodeURIComponent(id)}`;
    this.root = byId("card").content.firstElementChild.cloneNode(true);
    this.panels = [new Rollup(this.part(".rollup"), path), new Runs(this.part(".runs"), path)];
    this.part(".name").textContent = id;
    this.part(".heading").addEventListener("click", () => this.setOpen(!this.isOpen));
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  setOpen(isOpen) {
    this.isOpen = isOpen;
    this.part(".heading").setAttribute("aria-expanded", isOpen);
    this.part(".detail").hidden = !isOpen;
    this.loadPanels();
  }

  // `idle` is why it does not run, and `isOutdated` says that its figures can't be read now.
  show(transform) {
    const { id, health, lag_seconds: lag, unverified_seconds: unverified, idle, isOutdated } = (this.transform = transform);
    const percent = transform.checkpointing.next?.checkpoint_progress.percent_complete;
    const isBuilding = transform.state === "indexing" && !isOutdated, bar = this.part("progress");
    const state = transform.state === "stopped" ? (idle ? "stopped" : "finished") : idle ?? transform.state;
    const status = isOutdated ? "unknown" : health.status;
    this.root.className = isOutdated ? "outdated" : "";
    this.part(".health").className = `health ${status}`;
    fill(this.part(".health"), status);
    this.part(".state").className = idle ? "state yellow" : "state";
    fill(this.part(".state"), isOutdated ? "" : isBuilding && percent !== undefined ? `${state} ${Math.floor(percent)}%` : state);
    const lags = [
      lag !== null && `lag ${transform.lag_doubt ? "\u2264 " : ""}${lapse(lag)}`,
      unverified > 0 && `unverified ${lapse(unverified)}`,
    ];
    fill(this.part(".lag"), ...lags.filter((text) => text && !isOutdated).map((text) => element("span", {}, text)));
    bar.hidden = !isBuilding;
    if (percent === undefined) bar.removeAttribute("value");
    else bar.value = percent;
    const issues = health.issues.map((issue) =>
      element("p", { class: `issue ${issue.status}` }, element("strong", {}, issue.issue), " ", issue.details));
    if (idle) issues.push(element("p", { class: "issue" }, CURES[idle](id)));
    if (reloadAdvice() && (health.issues.length || idle === "no file")) issues.push(hint(reloadAdvice()));
    fill(this.part(".issues"), ...(isOutdated ? [] : issues));
    fill(this.part(".facts"), ...factList(factsOf(transform)));
    this.loadPanels();
  }

  // One request of each kind at a time, and fewer if the rollup is slow to read.
  async loadPanels() {
    if (!this.isOpen || this.root.hidden || this.transform.isOutdated || this.isLoading) return;
    this.isLoading = true;
    const began = performance.now();
    await Promise.allSettled(this.panels.map((panel) => panel.load()));
    setTimeout(() => (this.isLoading = false), 4 * (performance.now() - began));
  }
}

function reloadAdvice() {
  const pid = session.facts.daemon?.pid_to_reload;
  return pid ? `After you change its file, reload the daemon: "kill -HUP ${pid}" where it runs, or "systemctl reload transformd".` : "";
}

function factsOf({ stats, checkpointing, ...transform }) {
  const time = (value, none) => (value ? moment(value, { withZone: true }) : none);
  return {
    "Complete until": time(transform.complete_until, "not yet"),
    "Verified at": time(transform.verified_at, "not yet"),
    "Sealed before": time(transform.sealed_before, "nothing sealed"),
    "Last checkpoint": figure(checkpointing.last.checkpoint),
    "Rows read": figure(stats.documents_processed),
    "Rows written": figure(stats.documents_indexed),
    "Changes waiting": figure(checkpointing.operations_behind),
    "Rows too late": figure(stats.documents_too_late),
    ...(transform.unverified_seconds > 0 && { "Changes unverified for": lapse(transform.unverified_seconds) }),
  };
}

