// Settings that are loaded on first use, by double-checked locking.
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

struct settings* load_settings(void);  // slow, and must happen only once

struct lazy_settings {
  pthread_mutex_t guard;
  _Atomic(struct settings*) loaded;
};

static inline struct settings* get_settings(struct lazy_settings* lazy) {
  struct settings* settings = atomic_load_explicit(&lazy->loaded, memory_order_acquire);
  if (settings == NULL) {
    pthread_mutex_lock(&lazy->guard);
    settings = atomic_load_explicit(&lazy->loaded, memory_order_relaxed);  // the lock orders it
    if (settings == NULL) {
      settings = load_settings();
      atomic_store_explicit(&lazy->loaded, settings, memory_order_release);
    }
    pthread_mutex_unlock(&lazy->guard);
  }
  return settings;
}
