/* Ways in which C programs reach their data. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "probe.h"

#define BUMP(place) __atomic_fetch_add(&(place), 1, __ATOMIC_RELAXED)

struct slot {
  long id;
  long misses;
  volatile long total;
};
typedef struct {
  int head;
  _Atomic int tail;
  pthread_mutex_t lock;
} queue_t;
struct server {
  long port;
  struct slot slots[4];
  queue_t* queue;
  long* counts;
  union {
    struct {
      long reads, writes;
    };
    char padding[64];
  };
  unsigned ready : 8, stopping : 4, failed : 4;
};
struct ring {
  long size;
  struct slot entries[];
};
struct job {
  long id;
  struct server* server;
  char text[16];
};

struct slot partial_sums[2][3];
static struct { long in, out; } packets;
struct server* the_server;
long* tallies;
static char arena[256] __attribute__((aligned(8)));

SEPARATE void global_element(void* unused, long i) { partial_sums[1][i].total += 1 + !!unused; }
SEPARATE void split_static(void* unused, long i) {
  packets.in += packets.out + i, packets.out += 1 + !!unused;
}
SEPARATE long* function_static(void) {
  static long calls[2];
  return &calls[1];
}
SEPARATE void through_scalar(long* place, long n) { BUMP(place[n]); }
SEPARATE void field(queue_t* queue, long n) {
  while (n-- > 0) queue->tail++;
}
SEPARATE void inner_array(struct server* server, long i) { server->slots[i].total++; }
SEPARATE void heap_array(struct slot* slots, long i) {
  for (int n = 0; n < 100; n++) slots[i].total += n + 1;
}
SEPARATE void every_element(struct slot* slots, long n) {
  for (long i = 0; i < n; i++) BUMP(slots[i].misses);
}
SEPARATE void two_loads(void* argument, long n) {
  struct job* job = argument;
  while (n-- > 0) job->server->queue->tail++;
}
SEPARATE void global_pointer(void* unused, long n) {
  while (n-- > 0) BUMP(the_server->writes);
  (void)unused;
}
SEPARATE void global_scalars(void* unused, long i) {
  BUMP(tallies[i]);
  (void)unused;
}
SEPARATE void member_scalars(struct server* server, long i) { BUMP(server->counts[i]); }
SEPARATE void flexible(struct ring* ring, long i) { BUMP(ring->entries[i].misses); }
SEPARATE void bit_field(struct server* server, long n) { server->failed = n; }
SEPARATE void locks(queue_t* queue, long n) {
  while (n-- > 0) {
    pthread_mutex_lock(&queue->lock);
    pthread_mutex_unlock(&queue->lock);
  }
}
SEPARATE void locks_far(struct server* server, long n) {
  while (n-- > 0) {
    pthread_mutex_lock(&server->queue->lock);
    pthread_mutex_unlock(&server->queue->lock);
  }
}
SEPARATE void either(struct slot* slot, long which) {
  long* mine = which ? &slot->misses : &slot->id;
  for (int n = 0; n < 3; n++) BUMP(*mine);
}
SEPARATE void either_of_element(struct slot* slots, long key) {
  struct slot* row = &slots[(unsigned long)key >> 60];
  for (int n = 0; n < 3; n++) through_scalar(key & 1 ? &row->misses : &row->id, 0);
  __asm__ volatile("" : : "r"(slots));
}
SEPARATE void hashed_element(struct job* jobs, long key) {
  BUMP(jobs[(unsigned long)key >> 60].id);
}
SEPARATE void outer_frame(struct server* server, long n) {
  while (n-- > 0) through_scalar(&server->slots[2].misses, 0);
}
SEPARATE queue_t* current_queue(void) { return the_server->queue; }
SEPARATE void returned(void* unused, long n) {
  while (n-- > 0) current_queue()->tail++;
  (void)unused;
}
SEPARATE void on_stack(void* unused, long n) {
  struct slot local = {0};
  expect(&local.misses, "slot::misses");
  RUN(through_scalar, &local.misses, n);
  untyped(unused);
}
/* GCC sees that the callee spares rdi, and sets it only once. */
__attribute__((noinline)) static void leaf(volatile long* place) { *place += 1; }
SEPARATE void same_argument(struct job* job, long n) {
  volatile long* place = &job->server->slots[1].total;
  while (n-- > 0) leaf(place);
}
SEPARATE void copies(struct job* job, long n) { memcpy(&job->server->port, &n, n); }
SEPARATE void fills(struct job* job, long n) { memcpy(job->text, &n, n); }
SEPARATE void no_type(void* bytes, long n) { BUMP(((long*)bytes)[n]); }

/* The block after an object is another object, however well it would fit as an array element. */
SEPARATE void neighbour(struct slot* slot, long other) {
  BUMP(*(long*)other);
  slot->id = 1;
}

static void* object(long size) { return untyped(calloc(1, size)); }
#define AT(type, pointer) ((type*)untyped(pointer))

int main(void) {
  void *server = object(sizeof(struct server)), *queue = object(sizeof(queue_t));
  void *slots = object(8 * sizeof(struct slot)), *job = object(sizeof(struct job));
  void* ring = object(400);
  AT(struct server, server)->queue = queue;
  AT(struct server, server)->counts = object(64);
  AT(struct job, job)->server = the_server = untyped(server);
  tallies = object(64);

  expect(&partial_sums[1][2].total, "partial_sums[1][2].total"), RUN(global_element, 0, 2);
  expect(&packets.out, "packets.out"), RUN(split_static, 0, 1);
  expect(function_static(), "function_static::calls[1]"), RUN(through_scalar, function_static(), 0);
  expect(&AT(queue_t, queue)->tail, "queue_t::tail"), RUN(field, queue, 2);
  expect(&AT(queue_t, arena + 8)->tail, "queue_t::tail"), RUN(field, arena + 8, 2);
  expect(&AT(struct server, server)->slots[3].total,
         "server::slots[3].total or server::slots[].total");
  RUN(inner_array, server, 3);
  expect(&AT(struct slot, slots)[5].total, "slot::total"), RUN(heap_array, slots, 5);
  expect(&AT(struct slot, slots)[3].misses, "slot::misses"), RUN(every_element, slots, 7);
  expect(&AT(queue_t, queue)->tail, "queue_t::tail"), RUN(two_loads, job, 2);
  expect(&AT(struct server, server)->writes, "server::writes"), RUN(global_pointer, 0, 2);
  expect(&tallies[2], "tallies[2] or tallies[]"), RUN(global_scalars, 0, 2);
  expect(&AT(struct server, server)->counts[3], "server::counts[3] or server::counts[]");
  RUN(member_scalars, server, 3);
  expect(&AT(struct ring, ring)->entries[6].misses,
         "ring::entries[6].misses or ring::entries[].misses");
  RUN(flexible, ring, 6);
  expect(AT(struct server, server)->padding + 65, "server::stopping|failed"),
      RUN(bit_field, server, 3);
  expect(&AT(queue_t, queue)->lock, "queue_t::lock"), RUN(locks, queue, 1);
  expect(&AT(queue_t, queue)->lock, "queue_t::lock"), RUN(locks_far, server, 1);
  expect(&AT(struct slot, slots)->misses, "slot::misses or *mine"), RUN(either, slots, 1);
  expect(&AT(struct slot, slots)[3].misses, "slot::misses");
  RUN(either_of_element, slots, (3L << 60) + 1);
  expect(&AT(struct job, slots)[2].id, "job::id"), RUN(hashed_element, slots, 2L << 60);
  expect(&AT(struct server, server)->slots[2].misses, "server::slots[2].misses"),
      RUN(outer_frame, server, 2);
  expect(&AT(queue_t, queue)->tail, "queue_t::tail"), RUN(returned, 0, 2);
  RUN(on_stack, 0, 0);
  expect(AT(struct job, job)->text, "job::text or job::text[0]"), RUN(fills, job, 8);
  expect(&AT(struct server, server)->slots[1].total, "server::slots[1].total"),
      RUN(same_argument, job, 3);
  expect(server, "server::port"), RUN(copies, job, 8);
  expect(AT(long, slots) + 2, ""), RUN(no_type, slots, 2);
  expect(AT(long, slots) + 4, ""), RUN(neighbour, slots, AT(long, slots) + 4);
}
