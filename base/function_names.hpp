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

// These two go by whole words, so that "Block", "clock" and "deadlock" are no locks.
// Whether the function only takes a lock: "Spin::lock()", "rw_read_lock".
bool takes_a_lock(std::string_view function);
// "SpinLock", "seqlock_t".
bool is_lock_type(std::string_view type);

}  // namespace contend
