// Lab 4: a reader follows a writer through one journal. Then one thread fills and reads journals
// alone, where a fence has nobody to order anything for and only costs time.
#include "harness.h"
// The lab's code.
#include "journal.h"

static struct journal shared_journal;
static atomic_bool all_written;

NOINLINE static void append(struct journal* journal, long entry) { journal_append(journal, entry); }
NOINLINE static long newest(struct journal* journal) { return journal_newest(journal); }

static void* follow(void* wrong_entries) {
  long last = 0;
  for (bool done = false; !done; sched_yield()) {
    // Relaxed, so that nothing but the lab's code orders the entries for this thread.
    done = atomic_load_explicit(&all_written, memory_order_relaxed);
    const long entry = newest(&shared_journal);
    *(long*)wrong_entries += entry < last;
    last = entry;
  }
  return NULL;
}

int main(int argc, char** argv) {
  long wrong_entries = 0;
  pthread_t reader;
  pthread_create(&reader, NULL, follow, &wrong_entries);
  for (long i = 1; i <= JOURNAL_CAPACITY; i++) append(&shared_journal, i);
  atomic_store_explicit(&all_written, true, memory_order_relaxed);
  pthread_join(reader, NULL);

  const double seconds = seconds_to_run(argc, argv);
  long operations = 0;
  while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds || operations == 0) {
    atomic_store_explicit(&shared_journal.length, 0, memory_order_relaxed);
    for (long i = 0; i < JOURNAL_CAPACITY; i++) {
      append(&shared_journal, ++operations);
      wrong_entries += newest(&shared_journal) != operations;
    }
  }
  print_count("operations", operations);
  print_count("operations per millisecond", (long)((double)operations / seconds / 1e3));
  print_count("wrong entries", wrong_entries);
}
