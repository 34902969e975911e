/* Forks while another thread holds the loader's lock, which then stays locked in the child. The
 * child's malloc must not wait for it. Exits with 0 if the child ends. */
#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t meeting;

static int hold_lock(struct dl_phdr_info* object, size_t size, void* argument) {
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
  return 1;
}

static void* visit_loader(void* argument) {
  dl_iterate_phdr(hold_lock, NULL);
  return NULL;
}

int main(void) {
  pthread_t holder;
  pthread_barrier_init(&meeting, NULL, 2);
  pthread_create(&holder, NULL, visit_loader, NULL);
  pthread_barrier_wait(&meeting);
  if (fork() == 0) {
    alarm(20);
    void* volatile block = malloc(100);
    _exit(block == NULL);
  }
  pthread_barrier_wait(&meeting);
  pthread_join(holder, NULL);
  int status = 1;
  wait(&status);
  return status != 0;
}
