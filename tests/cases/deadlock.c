// Two threads take two locks in opposite orders. The program ends after the milliseconds in its
// argument, with both still stuck.
// expect: lock Account::lock
// expect: waiter transfer
#include <stdio.h>
#include <unistd.h>

#include "case.h"

struct Account {
  long balance;
  pthread_mutex_t lock;
};
static struct Account* accounts[2];
static pthread_barrier_t each_holds_one;

NOINLINE void transfer(struct Account* from, struct Account* to) {
  pthread_mutex_lock(&from->lock);
  pthread_barrier_wait(&each_holds_one);
  pthread_mutex_lock(&to->lock);
  from->balance--;
  to->balance++;
}

static void* teller(void* id) {
  transfer(accounts[(long)id], accounts[!id]);
  return 0;
}

int main(int argc, char** argv) {
  pthread_t thread;
  pthread_barrier_init(&each_holds_one, 0, 3);
  for (long id = 0; id < 2; id++) accounts[id] = calloc(1, sizeof(struct Account));
  for (long id = 0; id < 2; id++) pthread_create(&thread, 0, teller, (void*)id);
  pthread_barrier_wait(&each_holds_one);
  usleep(50000);
  puts("stuck");
  fflush(stdout);
  usleep(1000 * (argc > 1 ? atoi(argv[1]) : 200));
}
