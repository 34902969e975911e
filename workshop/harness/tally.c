// Lab 6: two workers add to one tally, and each reads it once when it stops.
#include "harness.h"
// The lab's code.
#include "tally.h"

enum { PACKET_BYTES = 1500 };

static OWN_LINES struct tally sent;
static atomic_long wrong_totals;

NOINLINE static void send_packet(int worker) { tally_add(&sent, worker, PACKET_BYTES); }

static long sender(int index) {
  long packets = 0;
  for (; running(); packets++) send_packet(index);
  if (tally_read(&sent) < packets * PACKET_BYTES) wrong_totals++;
  return packets;
}

int main(int argc, char** argv) {
  struct worker pair[2] = {{"sender-0", sender}, {"sender-1", sender}};
  const long packets = run_pair(pair, seconds_to_run(argc, argv));
  print_count("wrong totals", wrong_totals + (tally_read(&sent) != packets * PACKET_BYTES));
}
