// Lab 6: two clerks sell from one stock, and put each sale back, so the stock is always nearly out.
#include "harness.h"
// The lab's code.
#include "seats.h"

enum { STOCK = 3, PARTY = 2 };

static struct { OWN_LINES atomic_long seats_left; } office;
static atomic_long times_negative;
static atomic_long times_miscounted;

NOINLINE static bool sell(long wanted) { return sell_seats(&office.seats_left, wanted); }

static long clerk(int index) {
  long attempts = 0;
  long negative = 0;
  long miscounted = 0;
  for (; running(); attempts++) {
    if (!sell(PARTY)) continue;
    // There are seats for one party only, so a second sale shows when this one is put back.
    const long left = atomic_exchange(&office.seats_left, STOCK);
    negative += left < 0;
    miscounted += left > STOCK - PARTY;
  }
  times_negative += negative;
  times_miscounted += miscounted;
  return attempts;
}

int main(int argc, char** argv) {
  office.seats_left = 5;
  const bool right_alone = sell(3) && !sell(3) && sell(2) && !sell(1) && office.seats_left == 0;
  office.seats_left = STOCK;
  struct worker pair[2] = {{"clerk-a", clerk}, {"clerk-b", clerk}};
  run_pair(pair, seconds_to_run(argc, argv));
  print_count("wrong answers without a race", !right_alone);
  print_count("times seats were sold twice", times_miscounted + (office.seats_left != STOCK));
  print_count("times the stock was below zero", times_negative);
}
