// Loads the library in argv[1] and deletes it, as an upgrade would, and runs its counters.
#include <dlfcn.h>
#include <unistd.h>

int main(int argc, char** argv) {
  void* library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!library) return 1;
  unlink(argv[1]);
  ((void (*)(int))dlsym(library, "run_counters"))(400);
  return 0;
}
