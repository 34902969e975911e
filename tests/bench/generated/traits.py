"""Draws from a seed the traits of a two-thread program, among them the truth about its sharing."""
import random
from dataclasses import dataclass

FALSE_SHARING, TRUE_SHARING = "false-sharing", "true-sharing"
HEALTHY = ["padded", "read-only", "seldom written", "private", "hand-over", "hand-over", "turns"]
LOCKS = ["mutex", "spinlock", "library spinlock"]
UNLOCKED = ["plain add", "plain add", "plain store", "atomic add", "atomic add", "atomic store", "swap loop"]
HEAP_STRUCTS = ["heap struct", "heap nested"]
STRUCTS = ["global struct", "global nested", "stack struct", "table", *HEAP_STRUCTS]
LAYOUTS = ["globals", "global array", "heap array", "heap neighbours", *STRUCTS]
NAMES = ["hits", "misses", "queued", "served", "bytes_in", "bytes_out", "epoch", "budget", "cursor", "retries"]


@dataclass(frozen=True)
class Traits:
    truth: str
    layout: str
    field_bytes: int
    gap_bytes: int
    roles: str
    # Whether the second thread uses the first one's field.
    same_field: bool
    access: str
    # Steps between swaps of a third field that both threads use, or 0.
    swap_every: int
    functions: str
    inlined: bool
    branch: str
    work_steps: int
    work_kind: str
    # How long a thread keeps the memory before the other gets it, or 0.
    period_us: int
    # 0 for threads that last the whole run.
    lifetime_us: int
    compiler: str
    optimisation: str
    names: tuple[str, str]

    @property
    def healthy(self) -> bool:
        return self.truth in HEALTHY


def draw(seed: int) -> Traits:
    rng = random.Random(seed)
    pick = rng.choice
    truth = rng.choices([FALSE_SHARING, TRUE_SHARING, pick(HEALTHY)], [50, 15, 35])[0]
    reading = truth in ("read-only", "seldom written")
    alternating = truth in ("hand-over", "turns")
    roles = "reader/reader" if reading else pick(["writer/writer", "writer/writer", "writer/reader"])
    access = pick(UNLOCKED if reading else UNLOCKED + LOCKS)
    layout = pick(HEAP_STRUCTS if truth in ("private", "hand-over") else LAYOUTS)
    if access == "mutex" and layout == "heap neighbours":
        layout = "heap struct"  # Two allocations of that size never start on one line.
    may_swap = truth in (FALSE_SHARING, "private", "turns") and layout in STRUCTS
    functions = ["two", "two", "branch by role"] + ([] if roles == "writer/reader" else ["one", "one"])
    first, second = rng.sample(NAMES, 2)
    return Traits(
        truth=truth,
        layout=layout,
        field_bytes=pick([1, 2, 4, 4, 8, 8, 8]),
        gap_bytes=pick([0, 0, 8, 24]) if layout in STRUCTS and access != "mutex" else 0,
        roles=roles,
        same_field=truth == TRUE_SHARING or ((reading or alternating) and pick([False, True])),
        access=access,
        swap_every=pick([0, 0, 512, 8192]) if may_swap else 0,
        functions=pick(functions),
        inlined=pick([False, True]),
        branch=pick(["none", "none", "by data", "tail", "never taken"]),
        work_steps=pick([0, 0, 4, 16, 48, 160]),
        work_kind=pick(["registers", "memory"]),
        period_us=pick([20, 50, 200, 1000, 10000]) if alternating else 0,
        lifetime_us=0 if alternating else pick([0, 0, 0, 0, 20000, 3000, 500]),
        compiler=pick(["gcc", "clang"]),
        optimisation=pick(["0", "1", "2", "2", "3", "s"]),
        names=(first, second),
    )
