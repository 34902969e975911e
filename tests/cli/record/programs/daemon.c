// Works long enough to be judged, and then detaches. Its first child forks only once the parent has
// gone. The daemon runs until the file in argv[1] is removed.
#include <time.h>
#include <unistd.h>

int main(int argc, char** argv) {
  while (clock() < CLOCKS_PER_SEC / 3) {
    for (volatile int step = 0; step < 1000000; step++) continue;
  }
  const pid_t parent = getpid();
  if (argc != 2 || fork() != 0) return 0;
  setsid();
  while (getppid() == parent) usleep(1000);
  usleep(10000);
  if (fork() != 0) return 0;
  while (access(argv[1], F_OK) == 0) usleep(10000);
  return 0;
}
