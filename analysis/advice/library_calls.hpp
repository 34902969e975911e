// Recognises work inside a library, whose code the user cannot change, and knows the usual
// remedies.
#pragma once

#include <optional>
#include <string>

#include "model/names.hpp"

namespace contend::advice {

// A part of a library that keeps shared state of its own, such as malloc.
struct Facility {
  const char* what;       // "malloc"
  const char* contended;  // the remedy when threads meet there
  const char* alone;      // when only its atomics cost; null when the remedy is the same
};

// How the user's code came to be in a library.
struct LibraryCall {
  const Frame* innermost = nullptr;
  const Frame* entry = nullptr;   // the library's function that the user called
  const Frame* caller = nullptr;  // null when the stack has no frame of the user's
  const Facility* facility = nullptr;

  // The user wrote this very atomic operation or fence, through a library's wrapper.
  bool is_atomic_operation() const;
  // It takes or releases a lock that the user chose.
  bool is_lock_operation() const;
  // It works on memory that is the library's own, as far as the stack can tell.
  bool uses_own_state() const;

  // "This is inside malloc, reached from parse (parse.cpp:22) through std::string::substr."
  std::string description() const;
  std::string remedy(bool contended) const;
};

// Empty when the innermost frame is the user's. The result points into the stack.
std::optional<LibraryCall> library_call(const Stack& stack);

// The user's own function that takes a lock, if the stack is in one. Otherwise null.
const Frame* own_locking_frame(const Stack& stack);

// Where code with source called a shared library without any, a sentence to append to the advice,
// since the library may be somebody else's. Otherwise empty.
std::string shared_library_note(const Stack& stack);

// For a count whose name says that it is one.
const Facility& reference_counting();

}  // namespace contend::advice
