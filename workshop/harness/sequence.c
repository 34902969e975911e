// Lab 8: two threads draw ids from one sequence. The first ids of each are kept and compared.
#include "harness.h"
// The lab's code.
#include "sequence.h"

enum { KEPT = 100000 };

static OWN_LINES struct sequence request_ids;
static OWN_LINES long kept[2 * KEPT];

NOINLINE static long start_request(struct client* client) { return next_id(&request_ids, client); }

static long handler(int index) {
  struct client client = {0};
  long requests = 0;
  for (; requests < KEPT; requests++) kept[(long)index * KEPT + requests] = start_request(&client);
  for (; running(); requests++) start_request(&client);
  return requests;
}

static int compare_ids(const void* a, const void* b) {
  return (*(const long*)a > *(const long*)b) - (*(const long*)a < *(const long*)b);
}

int main(int argc, char** argv) {
  struct worker pair[2] = {{"handler-0", handler}, {"handler-1", handler}};
  run_pair(pair, seconds_to_run(argc, argv));
  qsort(kept, sizeof(kept) / sizeof(long), sizeof(long), compare_ids);
  long repeated = 0;
  for (int i = 1; i < 2 * KEPT; i++) repeated += kept[i] == kept[i - 1];
  print_count("ids given twice", repeated);
}
