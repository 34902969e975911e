// Reads meaning from the names of the functions on a stack.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace contend {

// As a person would write it in a sentence: "Ledger::post", "std::ostream::operator<<".
std::string short_name(std::string_view function);

// In lower case and without template arguments or parameters, whose types say nothing about what
// the function does: "std::condition_variable::wait".
std::string bare_name(std::string_view function);

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts);

// The rest go by whole words, so that "Block", "clock" and "deadlock" are no locks.

// Whether the function only takes a lock: "Spin::lock()", "rw_read_lock".
bool takes_a_lock(std::string_view function);
// "Spin::unlock()", "LWLockRelease".
bool releases_a_lock(std::string_view function);
// Either, or another part of a lock or a condition: "Mutex::LockInternal()", "CondVar::Wait()".
bool wraps_a_lock(std::string_view function);

// These two suit a runtime's functions. A program's "lock_free_push" would pass them.
// "__pthread_mutex_unlock_usercnt", "lll_lock_wait".
bool has_lock_verb(std::string_view function);
// That, or any routine of a lock, a condition or a semaphore.
bool is_synchronization(std::string_view function);

// "SpinLock", "seqlock_t".
bool is_lock_type(std::string_view type);

}  // namespace contend
