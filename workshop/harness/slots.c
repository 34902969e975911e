// Lab 8: two threads count traffic, each in its own slot.
#include "harness.h"
// The lab's code.
#include "slots.h"

enum { PACKET_BYTES = 1500 };

static OWN_LINES struct traffic traffic;

NOINLINE static void receive(struct slot* slot) { count_packet(slot, PACKET_BYTES); }

static long receiver(int index) {
  long packets = 0;
  for (; running(); packets++) receive(&traffic.slots[index]);
  return packets;
}

int main(int argc, char** argv) {
  traffic.started_at = time(NULL);
  struct worker pair[2] = {{"receiver-0", receiver}, {"receiver-1", receiver}};
  run_pair(pair, seconds_to_run(argc, argv));
  int wrong = 0;
  for (int i = 0; i < 2; i++) {
    wrong += traffic.slots[i].packets != pair[i].operations;
    wrong += traffic.slots[i].bytes != pair[i].operations * PACKET_BYTES;
  }
  print_count("wrong totals", wrong);
  print_count("bytes in a slot", sizeof(struct slot));
  print_count("alignment of a slot", _Alignof(struct slot));
}
