// The code that counts sees only a plain pointer. The object that leads there shows the types.
// expect: false-sharing intake::packets output::frames
#include "case.h"

struct intake {
  long packets;
};
struct output {
  long frames;
};
struct port {
  struct intake* intake;
  struct output* output;
};
static struct port* port;

NOINLINE static void count(struct port* own, long* counter) {
  for (long n = scaled(20000000); n > 0; n--) {
    __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
    __asm__ volatile("" : : "r"(own));
  }
}

static void* serve(void* sends) {
  count(port, sends ? &port->output->frames : &port->intake->packets);
  return NULL;
}

int main(void) {
  char* line = aligned_alloc(128, 128);
  port = aligned_alloc(128, 128);
  *port = (struct port){(void*)line, (void*)(line + 16)};
  run_pair(serve, serve);
}
