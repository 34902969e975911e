#include "analysis/advice/kernel_advice.hpp"

#include <algorithm>
#include <array>

#include "analysis/advice/wording.hpp"
#include "base/text.hpp"

namespace contend::advice {
namespace {

// Both lists are of words, with spaces between them.
struct KernelRemedy {
  std::string_view names;      // how the names that it is for begin
  std::string_view functions;  // parts of the names of the kernel's functions that lead there
  const char* text;
  bool needs_both = false;
};

// The first that fits a name is taken, or else the first that fits the innermost function.
constexpr std::array kKernelRemedies = {
    KernelRemedy{"file::f_pos", "fdget_pos",
                 "Threads take turns at one file position. Use pread and pwrite, on a descriptor "
                 "that each thread has opened for itself."},
    KernelRemedy{
        "file::", "fget fput",
        "Threads use one open file, pipe or socket, and every call counts a reference to "
        "it. Give each thread a descriptor of its own, by opening the file again or making "
        "another pipe or socket: a dup shares the count. Or make fewer, larger calls."},
    KernelRemedy{
        "dentry:: lockref:: mount:: rename_lock inode::i_readcount inode::i_writecount",
        "lockref_ path_lookupat link_path_walk",
        "Threads look up the same path again and again, and each time count a reference to "
        "it. Open it once in each thread and keep the descriptor, or keep what stat said."},
    KernelRemedy{
        "inode::i_rwsem xfs_inode::",
        "path_openat filename_create unlinkat renameat rmdir lookup_slow iterate_dir",
        "Threads create, remove or list files in one directory, which allows one change at "
        "a time. Spread the files over several directories, or keep and reuse them.",
        true},
    KernelRemedy{
        "inode:: xfs_inode:: ext4_inode_info:: shmem_inode_info:: btrfs_inode::",
        "file_write_iter buffered_write",
        "Threads change one file, which takes one write at a time through any descriptor. "
        "Give each thread a file of its own, or gather the writes into fewer, larger ones."},
    KernelRemedy{
        "files_struct:: fdtable:: *fdtable:: cred::", "alloc_fd close_fd",
        "A process's threads share its table of descriptors and its credentials, and every "
        "open and close changes both. Keep descriptors open and reuse them, or spread the "
        "work over processes."},
    KernelRemedy{
        "pipe_inode_info:: pipe_buffer::", "pipe_read pipe_write",
        "Threads use one pipe, which serves one call at a time. Give each thread a pipe of "
        "its own, move more bytes in each call, or pass the data through memory."},
    KernelRemedy{
        "eventfd_ctx::", "eventfd_",
        "Threads signal through one eventfd. Give each thread its own, or signal only when "
        "the other side is asleep."},
    KernelRemedy{
        "eventpoll:: epitem::", "ep_poll do_epoll_",
        "Threads share one epoll instance. Give each thread its own, with its own share of "
        "the descriptors."},
    KernelRemedy{
        "sock:: socket:: socket_wq:: unix_sock:: tcp_sock:: udp_sock:: inet_ sk_buff",
        "sock_ unix_ tcp_ udp_",
        "Threads use one socket, or its two ends, at once. Give each thread a socket of its "
        "own (SO_REUSEPORT, for a port), or send more in each call."},
    KernelRemedy{"futex_", "futex_",
                 "Threads sleep and wake on one futex, so they meet in the kernel's queue for it. "
                 "Take the program's own lock or condition less often, or split it."},
    KernelRemedy{"sighand_struct:: signal_struct::", "sigprocmask sigaction send_signal",
                 "All of a process's threads share one lock for signals. Set each thread's signal "
                 "mask once, and send fewer signals. swapcontext and sigsetjmp set the mask too."},
    KernelRemedy{"folio:: page::_refcount address_space:: xarray::", "filemap_ shmem_get_folio",
                 "Threads read or write the same pages of one file, and every call counts a "
                 "reference to its page. Map the file, keep a copy of its busiest parts, or make "
                 "fewer, larger calls.",
                 true},
    KernelRemedy{
        "mm_struct:: vm_area_struct:: ptdesc:: page:: folio:: anon_vma maple_ lruvec:: "
        "zone:: mem_cgroup page_counter:: address_space::i_mmap",
        "mmap munmap mprotect madvise mremap mm_fault addr_fault",
        "Threads map, unmap and fault in memory in one address space. Keep mappings and "
        "reuse them, one for each thread. Where malloc does it, raise M_MMAP_THRESHOLD and "
        "M_TRIM_THRESHOLD. Huge pages, or processes in place of threads, help too."},
    KernelRemedy{"rq:: cfs_rq:: task_struct:: runqueues", "try_to_wake_up schedule sched_yield",
                 "Threads wake each other very often, and meet in the scheduler. Hand over more "
                 "work with each wake-up, or use fewer threads."},
};

bool leads_there(const KernelRemedy& remedy, const Frame& frame) {
  return frame.module == kKernelModule &&
         std::ranges::any_of(split(remedy.functions), [&](std::string_view part) {
           return frame.function.find(part) != std::string::npos;
         });
}

const char* remedy_for(const std::string& name, const Stack& stack) {
  for (const KernelRemedy& remedy : kKernelRemedies) {
    const auto begins = [&](std::string_view start) { return name.starts_with(start); };
    const auto leads = [&](const Frame& frame) { return leads_there(remedy, frame); };
    if (std::ranges::any_of(split(remedy.names), begins) &&
        (!remedy.needs_both || std::ranges::any_of(stack, leads)))
      return remedy.text;
  }
  for (const Frame& frame : stack) {
    for (const KernelRemedy& remedy : kKernelRemedies) {
      if (!remedy.needs_both && leads_there(remedy, frame)) return remedy.text;
    }
  }
  return "Threads make calls that change the same object in the kernel. Give each thread an object "
         "of its own, or make fewer, larger calls.";
}

}  // namespace

std::string kernel_advice(const std::string& name, const Stack& stack) {
  const Frame* frame = user_frame(stack);
  const std::string text = remedy_for(name, stack);
  return frame == nullptr || frame->library ? text : text + " Start at " + with_place(*frame) + ".";
}

}  // namespace contend::advice
