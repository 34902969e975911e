// Lab 5: two threads ask for the settings at once, and a latecomer finds them already loaded.
#include "harness.h"

static atomic_long locks_taken;
static atomic_long loads;
static atomic_long wrong_settings;
static atomic_bool is_loaded;

// Relaxed, so that nothing but the lab's code orders one thread after another.
static void tick(atomic_long* count) { atomic_fetch_add_explicit(count, 1, memory_order_relaxed); }

// The lab's code, with its locking counted.
#define pthread_mutex_lock(mutex) (tick(&locks_taken), pthread_mutex_lock(mutex))
#include "lazy.h"

enum { THREADS = 3, CALLS = 1000, PORT = 8080 };

struct settings {
  long port;
};

static struct lazy_settings lazy = {.guard = PTHREAD_MUTEX_INITIALIZER};

struct settings* load_settings(void) {
  tick(&loads);
  usleep(50000);  // long enough for the other early thread to arrive
  struct settings* settings = malloc(sizeof(struct settings));
  settings->port = PORT;
  return settings;
}

NOINLINE static void use_settings(void) {
  const struct settings* settings = get_settings(&lazy);
  if (settings == NULL || settings->port != PORT) tick(&wrong_settings);
}

static void* client(void* is_late) {
  while (is_late && !atomic_load_explicit(&is_loaded, memory_order_relaxed)) usleep(1000);
  for (int i = 0; i < CALLS; i++) use_settings();
  atomic_store_explicit(&is_loaded, true, memory_order_relaxed);
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, client, i == 0 ? &lazy : NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  print_count("calls", (long)THREADS * CALLS);
  print_count("loads", loads);
  print_count("locks taken", locks_taken);
  print_count("wrong settings", wrong_settings);
}
