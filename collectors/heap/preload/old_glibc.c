/* Lets the library load into programs on glibc 2.31, whichever glibc it was built with. Each
 * function here stands in, inside this library only, for one that glibc has since added or moved.
 */
#define _GNU_SOURCE
#include "collectors/heap/preload/old_glibc.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc 2.34 moved dlsym from libdl and gave it a new version. The first one is in both. */
__asm__(".symver dlsym, dlsym@GLIBC_2.2.5");

struct dl_find_object;
static int (*find_object)(void*, struct dl_find_object*); /* takes no lock; since glibc 2.35 */
static int forked_among_threads;
static int loader_may_be_locked;

void* next_symbol(const char* name) { return dlsym(RTLD_NEXT, name); }

void prepare_unwinder(void) {
  /* Asking for a symbol that is not there would allocate an error message. */
  if (strverscmp(gnu_get_libc_version(), "2.35") >= 0) find_object = next_symbol("_dl_find_object");
}

/* Without find_object, the unwinder takes the loader's lock. If another thread holds it during a
 * fork, it stays locked in the child for ever. */
void before_fork(void) {
  if (find_object != NULL) return;
  enum { LINKS_WITH_ONE_THREAD = 3 };
  const int saved_errno = errno;
  struct stat tasks;
  if (syscall(SYS_newfstatat, -1, "/proc/self/task", &tasks, 0) != 0 ||
      tasks.st_nlink != LINKS_WITH_ONE_THREAD) {
    __atomic_store_n(&forked_among_threads, 1, __ATOMIC_RELAXED);
  }
  errno = saved_errno;
}

void in_forked_child(void) { loader_may_be_locked = forked_among_threads; }

int can_unwind(void) { return !loader_may_be_locked; }

/* libgcc's unwinder fills one table of constants once, so a second run does no harm. */
int __wrap_pthread_once(pthread_once_t* done, void (*fill)(void)) {
  if (__atomic_load_n(done, __ATOMIC_ACQUIRE)) return 0;
  fill();
  __atomic_store_n(done, 1, __ATOMIC_RELEASE);
  return 0;
}

/* Never called: libgcc takes its presence to mean that there may be threads. */
int __wrap___pthread_key_create(void) { return ENOSYS; }

#ifdef DLFO_EH_SEGMENT_TYPE
struct search {
  ElfW(Addr) address;
  void* frame_table;
};

static int search_object(struct dl_phdr_info* object, size_t size, void* argument) {
  (void)size;
  struct search* search = argument;
  int holds_address = 0;
  search->frame_table = NULL;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr)* segment = &object->dlpi_phdr[i];
    const ElfW(Addr) start = object->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz) holds_address = 1;
    if (segment->p_type == PT_GNU_EH_FRAME) search->frame_table = (void*)start;
  }
  return holds_address;
}

int __wrap__dl_find_object(void* address, struct dl_find_object* result) {
  if (find_object != NULL) return find_object(address, result);
  struct search search = {(ElfW(Addr))address, NULL};
  if (dl_iterate_phdr(search_object, &search) == 0) return -1;
  *result = (struct dl_find_object){.dlfo_eh_frame = search.frame_table};
  return 0;
}
#endif
