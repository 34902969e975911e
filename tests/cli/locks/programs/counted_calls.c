// Makes futex calls on threads and in a child, and prints how many. It makes no others: its threads
// are never joined. With an argument it goes on for ever.
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
  _Atomic long calls;
  _Atomic int finished;
} * shared;
static _Atomic int word;

static void* call_often(void* unused) {
  const struct timespec brief = {0, 20000};
  for (int i = 0; i < 5000; i++, shared->calls += 2) {
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, i % 8, &brief);
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
  }
  shared->finished++;
  pause();
  return unused;
}

int main(int argc, char** argv) {
  shared = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  while (argc > 1 && argv[1]) {
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
    usleep(100);
  }
  const pid_t child = fork();
  pthread_t thread;
  for (int i = 0; i < 3; i++) pthread_create(&thread, 0, call_often, 0);
  while (shared->finished < 6) usleep(1000);
  if (child == 0) return 0;
  wait(0);
  printf("%ld", shared->calls);
}
