// Tells the user's own code and types from those of runtimes.
#pragma once

#include <string_view>

namespace contend::symbols {

// A header or source file of the system, of a standard library, or of a crate that Cargo fetched.
bool is_library_source(std::string_view path);

// A demangled function, for code without a source file.
bool is_library_function(std::string_view name);

// A name in a perf map: a method of the Java class library, or a stub of the JVM.
bool is_library_jit_function(std::string_view name);

// A Rust type, which has no source file in DWARF, by its qualified name.
bool is_library_rust_type(std::string_view name);

// The C, C++, Rust or Java runtime, wherever it is installed.
bool is_runtime_module(std::string_view path);

// That, another language's runtime, or a replacement for malloc or for threads and their locks. Any
// other shared library is part of the program, wherever it is installed.
bool is_library_module(std::string_view path);

// A shared library of the distribution. Most programs load many, and all are stripped.
bool is_system_shared_object(std::string_view path);

}  // namespace contend::symbols
