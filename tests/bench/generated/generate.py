"""Writes the C program that has the given traits.

It runs for as many milliseconds as its argument says, and prints the steps that each thread made.
-DCURED pads false sharing, and gives each thread a field of its own where the sharing is true.
"""
from dataclasses import asdict

from layouts import Layout, layout_of
from traits import LOCKS, TRUE_SHARING, Traits

# The flags by which two threads agree on a hand-over. They are truly shared.
HAND_OVER_FLAGS = "reached"
# Steps between two looks at the clock take about this long when nothing is shared.
BATCH_NS = 3000

PRELUDE = """#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LINE_START __attribute__((aligned(128)))
// Where a loop lies in its line of code can change its speed as much as sharing does.
#define SAME_PLACE __attribute__((aligned(64)))
#define LINE_OF(pointer) ((uintptr_t)(pointer) / 64)
#ifdef CURED
#define APART LINE_START
#else
#define APART
#endif

static struct { volatile int enabled; long deadline; unsigned char text[256]; } LINE_START settings;

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}
static void* allocate(size_t size) {
  size = (size + 127) / 128 * 128;
  return memset(aligned_alloc(128, size), 0, size);
}
"""

# The type of a lock, and how to take and release the one in FIELD.
LOCKING = {
    "mutex": ("pthread_mutex_t", "pthread_mutex_lock(&FIELD.guard);", "pthread_mutex_unlock(&FIELD.guard);"),
    "library spinlock": ("pthread_spinlock_t", "pthread_spin_lock(&FIELD.guard);", "pthread_spin_unlock(&FIELD.guard);"),
    "spinlock": (
        "int",
        "while (__atomic_exchange_n(&FIELD.guard, 1, __ATOMIC_ACQUIRE))\n"
        "  while (__atomic_load_n(&FIELD.guard, __ATOMIC_RELAXED)) __builtin_ia32_pause();",
        "__atomic_store_n(&FIELD.guard, 0, __ATOMIC_RELEASE);",
    ),
}
WRITES = {
    "plain add": "FIELD += 1;",
    "plain store": "FIELD = x;",
    "atomic add": "__atomic_fetch_add(&FIELD, 1, __ATOMIC_RELAXED);",
    "atomic store": "__atomic_store_n(&FIELD, x, __ATOMIC_SEQ_CST);",
    "swap loop": "Value seen = __atomic_load_n(&FIELD, __ATOMIC_RELAXED);\n"
    "while (!__atomic_compare_exchange_n(&FIELD, &seen, seen + 3, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {}",
}


def indent(text: str) -> str:
    return "\n".join("  " + line for line in text.splitlines())


def block(head: str, *body: str) -> str:
    return "\n".join([head + " {", *(indent(part) for part in body if part), "}"])


def field_type(traits: Traits) -> str:
    value = f"typedef uint{8 * traits.field_bytes}_t Value;\n"
    if traits.access in LOCKS:
        return value + f"typedef struct Guarded {{ {LOCKING[traits.access][0]} guard; Value value; }} Field;"
    return value + f"typedef {'volatile ' if traits.access.startswith('plain') else ''}Value Field;"


def access(traits: Traits, field: str, writes: bool) -> str:
    if traits.access in LOCKS:
        _, take, release = LOCKING[traits.access]
        text = "\n".join([take, "FIELD.value += 1;" if writes else "x += FIELD.value;", release])
    elif writes:
        text = WRITES[traits.access]
    else:
        text = "x += FIELD;" if traits.access.startswith("plain") else "x += __atomic_load_n(&FIELD, __ATOMIC_ACQUIRE);"
    return text.replace("FIELD", field)


def branched(traits: Traits, thread: int, field: str) -> str:
    """One thread's access to its field, under the program's kind of branch."""
    text = access(traits, field, traits.roles.split("/")[thread] == "writer")
    if traits.branch == "by data":
        return block("if (x >> 40 & 3)", text)
    if traits.branch == "tail":
        return block("if (__builtin_expect(settings.enabled, 1))", text)
    if traits.branch == "never taken":
        return block("if (!settings.enabled)", access(traits, "FIRST", True)) + "\n" + text
    return text


def work(traits: Traits) -> str:
    random = traits.branch == "by data" or traits.layout == "table"
    lines = ["x = x * 6364136223846793005 + 1442695040888963407;"] if random else []
    if traits.work_steps:
        step = "x = x * 3 + 1;" if traits.work_kind == "registers" else "x = x * 3 + settings.text[i];"
        lines.append(block(f"for (int i = 0; i < {traits.work_steps}; i++)", step, '__asm__ volatile("" : "+r"(x));'))
    return "\n".join(lines)


def steps(traits: Traits) -> tuple[str, list[str]]:
    """Returns the functions that make one step, and each thread's call. One call may serve both."""
    prefix = "static inline" if traits.inlined else "SAME_PLACE __attribute__((noinline))"

    def function(name: str, parameters: str, body: str) -> str:
        return block(f"{prefix} uint64_t {name}(Root* root, {parameters}uint64_t x)", work(traits), body, "return x;")

    if traits.functions == "one":
        text = function("step", "Field* field, ", branched(traits, 0, "(*field)"))
        return text, ["step(root, me ? &SECOND : &FIRST, x)"]
    first, second = branched(traits, 0, "FIRST"), branched(traits, 1, "SECOND")
    if traits.functions == "branch by role":
        # The asm keeps the compiler from making a loop for each role.
        body = '__asm__ volatile("" : "+r"(me));\n' + block("if (me)", second) + block(" else", first)
        return function("step", "long me, ", body), ["step(root, me, x)"]
    text = function("first_step", "", first) + "\n" + function("second_step", "", second)
    return text, ["first_step(root, x)", "second_step(root, x)"]


def loop(traits: Traits, layout: Layout, name: str, call: str) -> str:
    """A function that makes steps until a given time."""
    batch = BATCH_NS // (2 + traits.work_steps // 2)
    swap = seldom = ""
    if traits.swap_every:
        swap = block(
            f"if (n % {traits.swap_every} == 0)",
            f"long seen = __atomic_load_n(&{layout.peak}, __ATOMIC_RELAXED);",
            f"__atomic_compare_exchange_n(&{layout.peak}, &seen, n, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);",
        )
    if traits.truth == "seldom written":
        seldom = block(f"if (!me && n % {batch * 1000} == 0)", access(traits, "FIRST", True))
    return block(
        f"SAME_PLACE static void {name}(struct Worker* worker, Root* root, long until)",
        "long me = worker->index, n = worker->steps;\nuint64_t x = worker->random;",
        block("do", block(f"for (long end = n + {batch}; n < end; n++)", f"x = {call};", swap), seldom)
        + " while (now() < until);",
        "worker->steps = n;\nworker->random = x;",
    )


def thread_function(traits: Traits, run: str) -> str:
    period = f"now() + {traits.period_us * 1000}"
    flags = HAND_OVER_FLAGS
    state = ""
    if traits.truth == "hand-over":
        state = f"static struct {{ long round; }} LINE_START {flags}[2];\n"
        body = block(
            "for (long round = 1; now() < settings.deadline; round++)",
            f"{run}(worker, workers[(me + round) & 1].root, {period});",
            f"__atomic_store_n(&{flags}[me].round, round, __ATOMIC_RELEASE);",
            f"while (__atomic_load_n(&{flags}[!me].round, __ATOMIC_ACQUIRE) < round) __builtin_ia32_pause();",
        )
        body += f"\n__atomic_store_n(&{flags}[me].round, LONG_MAX, __ATOMIC_RELEASE);"
    elif traits.truth == "turns":
        body = block(
            "while (now() < settings.deadline)",
            f"sem_wait(&worker->turn);\n{run}(worker, worker->root, {period});\nsem_post(&workers[!me].turn);",
        )
        body += "\nsem_post(&workers[!me].turn);"
    else:
        until = f"now() + {traits.lifetime_us * 1000}" if traits.lifetime_us else "settings.deadline"
        body = f"{run}(worker, worker->root, {until});"
    return state + block(
        "static void* run_worker(void* argument)",
        "struct Worker* worker = argument;\nlong me = worker->index;",
        body,
        "return NULL;",
    )


def main_function(traits: Traits, layout: Layout) -> str:
    own_roots = traits.truth in ("private", "hand-over")
    spinlocks = block(
        "for (uint64_t row = 0, x = 0; row < 16; x = ++row << 60)",
        *(f"pthread_spin_init(&{field}.guard, PTHREAD_PROCESS_PRIVATE);" for field in layout.fields),
    )
    return block(
        "int main(int argc, char** argv)",
        "Root on_stack = {0};" if traits.layout == "stack struct" else "",
        f"Root* root = {layout.make_root};\nuint64_t x = 0;",
        f"if ((LINE_OF(&{layout.fields[0]}) == LINE_OF(&{layout.fields[1]})) != ON_ONE_LINE) abort();",
        block(
            "for (long i = 0; i < 2; i++)",
            f"if (i) root = {layout.make_root};" if own_roots else "",
            spinlocks if traits.access == "library spinlock" else "",
            "workers[i] = (struct Worker){.index = i, .root = root, .random = i + 1};",
            "sem_init(&workers[i].turn, 0, !i);" if traits.truth == "turns" else "",
        ),
        "settings.enabled = 1;\nsettings.deadline = now() + (argc > 1 ? atol(argv[1]) : 500) * 1000000;",
        block(
            "while (now() < settings.deadline)",
            "pthread_t threads[2];",
            "for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, run_worker, &workers[i]);",
            "for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);",
        ),
        'printf("%ld %ld\\n", workers[0].steps, workers[1].steps);',
    )


def source_of(traits: Traits) -> str:
    layout = layout_of(traits)
    first, second = layout.fields
    cured_second = second if traits.truth == TRUE_SHARING or not traits.same_field else first
    step_functions, calls = steps(traits)
    loops = ["serve"] if len(calls) == 1 else ["produce", "consume"]
    parts = [
        "\n".join(f"// {key}: {value}" for key, value in asdict(traits).items()),
        "#define CURED" if traits.truth == "padded" else "",
        PRELUDE,
        field_type(traits),
        layout.declarations,
        f"#define FIRST ({first})\n#ifdef CURED\n#define SECOND ({cured_second})\n#define ON_ONE_LINE 0\n#else\n"
        f"#define SECOND ({first if traits.same_field else second})\n#define ON_ONE_LINE 1\n#endif",
        "static struct Worker { long index, steps; uint64_t random; Root* root; LINE_START sem_t turn; } workers[2];",
        step_functions,
        *(loop(traits, layout, name, call) for name, call in zip(loops, calls)),
        thread_function(traits, "serve" if len(calls) == 1 else "(me ? consume : produce)"),
        main_function(traits, layout),
    ]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"
