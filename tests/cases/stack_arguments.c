// The threads' argument blocks sit side by side on main's stack.
// flags: -static
// expect: false-sharing task result
#include "case.h"

struct task {
  long steps;
  volatile long result;
};

static void* run_task(void* argument) {
  struct task* task = argument;
  for (long n = task->steps; n > 0; n--) task->result += n;
  return 0;
}

int main(void) {
  LINE_START struct task tasks[2] = {{scaled(300000000)}, {scaled(300000000)}};
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, run_task, &tasks[i]);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
}
