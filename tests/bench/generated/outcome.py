"""Compares a report with what is true of the program by construction."""
from dataclasses import dataclass

from generate import HAND_OVER_FLAGS
from layouts import PEAK, layout_of
from program import Report
from traits import FALSE_SHARING, TRUE_SHARING, Traits

# Sharing must be found when its cure gains this much.
COSTLY_GAIN = 1.1

COSTLY_FALSE, COSTLY_TRUE = "costly false sharing", "costly true sharing"
CHEAP, HEALTHY = "cheap sharing", "healthy"
GROUPS = [COSTLY_FALSE, COSTLY_TRUE, CHEAP, HEALTHY]
RIGHT, CALLED_CLEAN, INCONCLUSIVE, FALSE_ALARM = "right", "called clean", "inconclusive", "false alarm"


@dataclass(frozen=True)
class Outcome:
    group: str
    result: str
    detail: str = ""


def names_on(line: Report) -> set[str]:
    return {access["name"] or "?" for access in line["accesses"]}


def describe(line: Report) -> str:
    return f"{line['verdict']} {line['share']:.1%} {' '.join(sorted(names_on(line)))}"


def of_healthy(report: Report) -> Outcome:
    for line in report["lines"]:
        # A thread that waits for a hand-over does spin on a flag that the other writes.
        if line["verdict"] != TRUE_SHARING or not all(HAND_OVER_FLAGS in name for name in names_on(line)):
            return Outcome(HEALTHY, FALSE_ALARM, describe(line))
    if report["locks"]:
        lock = report["locks"][0]
        return Outcome(HEALTHY, FALSE_ALARM, f"lock {lock['name']} {lock['wait_ns'] / 1e6:.1f} ms")
    if not report["quality"]["conclusive"]:
        return Outcome(HEALTHY, INCONCLUSIVE, report["quality"]["reason"])
    return Outcome(HEALTHY, RIGHT)


def has_right_fields(traits: Traits, line: Report) -> bool:
    """Whether each field in use is named, and no access has the name of another."""
    fields = layout_of(traits).names[: 1 if traits.same_field else 2]
    names = names_on(line) - {"?"}
    return all(any(field in name for name in names) for field in fields) and all(
        any(field in name for field in (*fields, PEAK)) for name in names
    )


def outcome_of(traits: Traits, gain: float | None, report: Report) -> Outcome:
    if gain is None:
        return of_healthy(report)
    group = CHEAP if gain < COSTLY_GAIN else COSTLY_FALSE if traits.truth == FALSE_SHARING else COSTLY_TRUE
    if report["lines"]:
        line = report["lines"][0]
        if line["verdict"] != traits.truth:
            return Outcome(group, "wrong verdict", describe(line))
        return Outcome(group, RIGHT if has_right_fields(traits, line) else "wrong fields", describe(line))
    field = layout_of(traits).names[0]
    found_as_lock = traits.truth == TRUE_SHARING and any(field in (lock["name"] or "") for lock in report["locks"])
    if group == CHEAP or found_as_lock:
        return Outcome(group, RIGHT)
    if report["quality"]["conclusive"]:
        return Outcome(group, CALLED_CLEAN)
    return Outcome(group, INCONCLUSIVE, report["quality"]["reason"])
