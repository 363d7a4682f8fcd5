"""What stands between a transform and its promise, as health issues."""

from transformd import sql
from transformd.engine.checkpoint.poll import CLOCK_SLACK
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.engine.retention import brake
from transformd.progress.history import History
from transformd.store import progress as stored
from transformd.store.progress import Issue
from transformd.store.runs import Run
from transformd.time.instants import DAY, to_iso


def update(
    compiled: CompiledTransform,
    turn: Transaction,
    history: History,
    runs: list[Run],
    *,
    missed_check: bool,
) -> None:
    """After a checkpoint that went through."""
    name, progress, tomorrow = compiled.config.id, history.progress, history.now + DAY
    current = {"failure": None, "brake": brake.issue(progress.brake.held, name), "clock": None}
    if progress.pending and not any(run.kind == "build" for run in runs):
        del current["failure"]  # it may be the build that fails
    if not compiled.config.sweep_share or any(run.kind == "sweep" for run in runs):
        current["sweep"] = None
    if progress.frontier > history.now + CLOCK_SLACK:
        current["clock"] = Issue(
            "yellow",
            f"the database's clock has gone back to before {to_iso(progress.frontier)}, so new "
            "rows count as late until it gets there again; check the server's clock",
        )
    if any(run.statistics.documents_too_late for run in runs):
        age = "the parent's max_age" if compiled.config.source.transform else "source.retention"
        current["too_late"] = Issue(
            "yellow",
            f"rows were written to buckets sealed before {to_iso(progress.sealed_before)}, which "
            f"do not count them; lengthen {age}, and if the period's raw rows are all "
            f'still there, run "transformd refresh {name} --from T --to T --force"',
            tomorrow,
        )
    if missed_check or any(run.statistics.buckets_kept for run in runs):
        current["missed_check"] = Issue(
            "yellow",
            f"buckets before {to_iso(history.aged_before)} aged out before their last check, so "
            "they may lack late changes; keep the daemon running, or lengthen source.retention",
            tomorrow,
        )
    set_all(turn, compiled.definition.number, current)


def follow_parent(compiled: CompiledTransform, turn: Transaction, *, is_doubted: bool) -> None:
    parent = compiled.config.source.transform
    issue = Issue(
        "yellow",
        f'it rolls up "{parent}", whose figures may be stale or incomplete; '
        f'"transformd status {parent}" gives the cause and the cure',
    )
    set_all(turn, compiled.definition.number, {"parent": issue if is_doubted else None})


def set_all(turn: Transaction, number: int, current: dict[str, Issue | None]) -> None:
    for kind, issue in current.items():
        if turn.record.issues.get(kind) != issue:
            stored.set_issue(turn.dest, number, kind, issue)
            turn.record.issues.pop(kind, None)
            turn.record.issues |= {kind: issue} if issue else {}


def note_cut_off_sweep(compiled: CompiledTransform) -> None:
    issue = Issue(
        "yellow",
        "a step of the sweep was cut off, so changes to old rows may not show until one gets "
        'through; raise settings.statement_timeout, or use "capture: triggers"',
    )
    with compiled.dest_database.transaction() as session:
        stored.set_issue(session, compiled.definition.number, "sweep", issue)


def missing_index(compiled: CompiledTransform) -> Issue | None:
    plan, inspection = compiled.plan, compiled.inspection
    if plan.sync is None or inspection.sync_index:
        return None
    column = sql.quote(plan.sync.column.name)
    cure = f"run: CREATE INDEX CONCURRENTLY ON {plan.table.qualified} ({column})"
    if inspection.relation.kind == "p":
        cure = f"run on each partition: CREATE INDEX CONCURRENTLY ON <partition> ({column})"
    elif inspection.relation.kind in ("v", "f"):
        cure = f"run on the table behind it: CREATE INDEX CONCURRENTLY ON <table> ({column})"
    return Issue(
        "yellow",
        f"no index serves the sync field, so each poll reads it all and polls are rarer; {cure}",
    )
