// Prints where its blocks are, then waits for the file named by its argument to appear.
#include <alloca.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <thread>

#define SEPARATE __attribute__((noipa))

SEPARATE void show(const char* label, void* block) {
  std::printf("%s %d %ju\n", label, getpid(), uintmax_t(block));
}
SEPARATE void* plain(size_t size) { return new char[size]; }
SEPARATE void* under_alloca(size_t bytes) {
  show("stack", alloca(bytes));
  return static_cast<char*>(plain(24)) + 1;
}
SEPARATE void one_way(size_t bytes) { show("one_way", under_alloca(bytes)); }
SEPARATE void other_way(size_t bytes) { show("other_way", under_alloca(bytes)); }

int main(int, char** arguments) {
  show("first", plain(8));
  std::thread([] { show("in_thread", plain(40)); }).join();
  show("after_thread", plain(8));
  show("large", static_cast<char*>(std::calloc(3, 1 << 20)) + (2 << 20));
  show("grown", static_cast<char*>(std::realloc(std::malloc(16), 5000)) + 4999);
  show("aligned", std::aligned_alloc(256, 256));
  one_way(4000);
  other_way(16);
  void* freed = std::malloc(700);
  std::free(freed);
  show("freed", freed);
  void* inherited = plain(3000);
  std::fflush(stdout);
  if (fork() == 0) {
    show("inherited", inherited);
    show("in_child", plain(2000));
    return 0;
  }
  wait(nullptr);
  std::puts("ready 0 0");
  std::fflush(stdout);
  while (access(arguments[1], F_OK) != 0) usleep(1000);
  std::free(plain(8));
  return std::system("true");
}
