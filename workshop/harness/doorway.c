// Lab 3: two threads race through many fresh doorways. Every other round uses a doorway that is
// known to be broken, to prove that this run could have caught the fault.
#include "harness.h"
// The lab's code.
#include "doorway.h"

enum { DOORS = 16 };

static struct { OWN_LINES atomic_int raised; } flags[2][DOORS];

static struct {
  OWN_LINES atomic_long arrivals;
  bool entered[DOORS];
} racers[2];

static OWN_LINES long both_entered[2];  // through the lab's doorway, and through the broken one

static bool try_broken_doorway(atomic_int* my_flag, atomic_int* other_flag) {
  atomic_store_explicit(my_flag, 1, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  return atomic_load_explicit(other_flag, memory_order_relaxed) == 0;
}

// Waits for the other thread. False when the run is over.
static bool meet(int me) {
  const long arrivals = ++racers[me].arrivals;
  while (racers[!me].arrivals < arrivals) {
    if (!running()) return false;
  }
  return running();
}

static long racer(int me) {
  for (long round = 0;; round++) {
    // Lowering the other's flags brings their lines here: the load will hit, and the store miss.
    for (int door = 0; door < DOORS; door++) flags[!me][door].raised = 0;
    if (!meet(me)) return round / 2 * DOORS;
    churn(me == 0 ? round * 37 % 211 : round * 53 % 199);  // varies who is ahead
    bool entered[DOORS];
    for (int door = 0; door < DOORS; door++) {
      atomic_int* mine = &flags[me][door].raised;
      atomic_int* other = &flags[!me][door].raised;
      entered[door] = round % 2 == 0 ? try_enter(mine, other) : try_broken_doorway(mine, other);
    }
    memcpy(racers[me].entered, entered, sizeof(entered));
    if (!meet(me)) return round / 2 * DOORS;
    for (int door = 0; me == 0 && door < DOORS; door++)
      both_entered[round % 2] += entered[door] && racers[1].entered[door];
  }
}

int main(int argc, char** argv) {
  atomic_int first = 0;
  atomic_int second = 0;
  const bool first_entered = try_enter(&first, &second);
  const bool second_entered = try_enter(&second, &first);
  struct worker pair[2] = {{"left", racer}, {"right", racer}};
  run_pair(pair, seconds_to_run(argc, argv));
  print_count("wrong answers without a race", !first_entered + second_entered);
  print_count("times both entered", both_entered[0]);
  print_count("times both entered the broken control", both_entered[1]);
}
