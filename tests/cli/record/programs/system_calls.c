// Two threads make system calls. With "shared" they use one open file and one address
// space's lock. Without, each has a file of its own and maps nothing.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int shared_file = -1;
static atomic_int phase;

static int new_file(void) {
  const int file = memfd_create("rows", 0);
  if (write(file, "row", 3) != 3) abort();
  return file;
}

// Past the end, so that the threads share no page.
__attribute__((noipa)) static void look_up(int file) {
  char byte;
  if (pread(file, &byte, 1, 1 << 20) != 0) abort();
}

__attribute__((noipa)) static void use_scratch(void) {
  enum { BYTES = 1 << 18 };
  void* scratch =
      mmap(0, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (munmap(scratch, BYTES) != 0) abort();
}

static void* work(void* unused) {
  const int file = shared_file >= 0 ? shared_file : new_file();
  while (phase == 0) look_up(file);
  while (phase == 1) shared_file >= 0 ? use_scratch() : look_up(file);
  return unused;
}

int main(int count, char** words) {
  if (count > 1 && words[1][0] == 's') shared_file = new_file();
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, 0);
  usleep(1000 * 1000);
  phase = 1;
  usleep(500 * 1000);
  phase = 2;
  for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
}
