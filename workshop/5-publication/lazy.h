// Settings that are loaded on first use, by double-checked locking.
#include <pthread.h>
#include <stddef.h>

struct settings* load_settings(void);  // slow, and must happen only once

struct lazy_settings {
  pthread_mutex_t guard;
  struct settings* loaded;
};

static inline struct settings* get_settings(struct lazy_settings* lazy) {
  struct settings* settings = lazy->loaded;
  if (settings == NULL) {
    pthread_mutex_lock(&lazy->guard);
    settings = lazy->loaded;
    if (settings == NULL) {
      settings = load_settings();
      lazy->loaded = settings;
    }
    pthread_mutex_unlock(&lazy->guard);
  }
  return settings;
}
