// The columns that say whose a row is, in several tables.
#pragma once

namespace contend::store {

void program_columns(auto& column, auto& program) {
  column("program", program.name);
  column("program_id", program.id);
}

constexpr auto kProcessColumns = [](auto& column, auto& process) {
  column("pid", process.pid);
  program_columns(column, process.program);
};

}  // namespace contend::store
