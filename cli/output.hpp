// Keeps one output that fails from costing the others. The command goes on, and fails at its end.
#pragma once

#include <string_view>

#include "base/output_file.hpp"
#include "render/json.hpp"

namespace contend::cli {

// Call first. Afterwards a stream that is closed, full or gone is only a write that fails.
void guard_standard_streams();

// False if it failed, which finish_outputs() will report.
bool save_output(OutputFile& file, std::string_view bytes);
void fail_at_end(const Error& error);

// Commands print with these, because fmt::print throws when it cannot write.
void print_result(std::string_view text);
inline void print_json(const Json& document) { print_result(json_document(document)); }
bool print_to_stderr(std::string_view text);  // false if stderr did not take it

// Says what could not be written so far. Only needed before a long wait.
void print_output_errors();
// Says the rest, and returns `status` only if everything was written.
int finish_outputs(int status, int failed_status);

}  // namespace contend::cli
