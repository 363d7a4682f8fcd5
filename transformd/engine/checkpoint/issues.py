"""What stands between a transform and its promise, as health issues."""

from transformd.changes.source import Source
from transformd.compiler.rollup import KeyFields
from transformd.engine.checkpoint import verification
from transformd.engine.retention import brake, clock_skew
from transformd.engine.storage.cells import CellWriter
from transformd.expressions.unreadable import explained
from transformd.progress.history import History
from transformd.progress.record import Issue
from transformd.progress.runs import Run
from transformd.time.instants import DAY, to_iso

CUT_OFF_SWEEP = Issue(
    "yellow",
    "a step of the sweep was cut off, so changes to old rows may not show until one gets "
    'through; raise settings.statement_timeout, or use "capture: triggers"',
)


def after_checkpoint(
    history: History, runs: list[Run], *, missed_check: bool
) -> dict[str, Issue | None]:
    """The issues to raise or clear after one that went through."""
    config, progress, tomorrow = history.plan.config, history.progress, history.now + DAY
    current = {
        "failure": None,
        "brake": brake.issue(progress.brake, config.id),
        "clock": clock_skew.issue(history),
        **verification.issues(config, progress, history.now, progress.unverified_since),
    }
    if progress.pending and not any(run.kind == "build" for run in runs):
        del current["failure"]  # it may be the build that fails
    if not config.sweep_share or any(run.kind in ("mend", "sweep") for run in runs):
        current["sweep"] = None
    if any(run.statistics.documents_too_late for run in runs):
        age = "the parent's max_age" if config.source.transform else "source.retention"
        current["too_late"] = Issue(
            "yellow",
            f"rows were written to buckets sealed before {to_iso(progress.sealing.sealed_before)}, which "
            f"do not count them (documents_too_late has only some rows of a bulk write); "
            f"lengthen {age}, and if the period's raw rows are all "
            f'still there, run "transformd refresh {config.id} --from T --to T --force"',
            tomorrow,
        )
    if missed_check or any(run.statistics.buckets_kept for run in runs):
        current["missed_check"] = aged_unchecked(history)
    return current


def aged_unchecked(history: History) -> Issue:
    return Issue(
        "yellow",
        f"buckets before {to_iso(history.aged_before)} aged out before their last check, so "
        "they may lack late changes; keep the daemon running, or lengthen source.retention",
        history.now + DAY,
    )


def unreadable(
    cells: CellWriter, runs: list[Run], *, was_building: bool
) -> dict[str, Issue | None]:
    """It stands while an unsealed bucket has a value that can't be read."""
    may_be_new = was_building or any(run.statistics.values_malformed for run in runs)
    # Pending cells may have been counted by an earlier edition, which could read less.
    if cells.history.progress.pending or not (may_be_new or "unreadable" in cells.tx.record.issues):
        return {}
    found = cells.tables.warnings(cells.tx.dest, cells.history.progress.sealing.final_before)
    if isinstance(fields := cells.tables.plan.fields, KeyFields) and fields.rollup:
        # The parent answers for its own, and its buckets are sealed sooner.
        theirs = {text for level in fields.rollup.tables for text in level.warnings.values()}
        found = [text for text in found if text not in theirs]
    return {"unreadable": Issue("yellow", explained(found)) if found else None}


def missing_index(source: Source) -> Issue | None:
    plan = source.plan
    if plan.sync is None or source.sync_index:
        return None
    cure = source.relation.how_to_index(plan.sync.column.name)
    return Issue(
        "yellow",
        f"no index serves the sync field, so each poll reads it all and polls are rarer; {cure}",
    )
