// The tables that hold the processor's own samples.
#pragma once

#include "model/hardware_evidence.hpp"
#include "record/store/tables.hpp"

namespace contend::store {

constexpr auto kHardwareCountColumns = [](auto& column, auto& counts) {
  for (const HardwareFigure& figure : kHardwareFigures) column(figure.name, counts.*figure.member);
  for (size_t level = 0; level < kLevelNames.size(); ++level)
    column(kLevelNames[level], counts.levels[level]);
};

constexpr auto kHardwareLineColumns = [](auto& column, auto& line) {
  column("address", line.address);
  column("line", line.line);
  column("pair", line.pair);
  column("stack", line.stack);
  column("name", line.name);
  column("kept_site", line.kept_site);
  column("load_address", line.load_address);
  kHardwareCountColumns(column, line.counts);
};

void hardware_tables(const auto& file, auto& hardware) {
  file.single("hardware_totals", hardware.totals, kHardwareCountColumns);
  file.rows("hardware_lines", hardware.lines, kHardwareLineColumns);
  file.children("hardware_cpus", "hardware_line", hardware.lines, &HardwareLine::cpus,
                kValueColumn);
  file.rows("cpu_nodes", hardware.node_of_cpu, kValueColumn);
}

}  // namespace contend::store
