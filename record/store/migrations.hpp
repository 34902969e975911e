// How a recording of an older format becomes one of today's.
#pragma once

#include <array>

namespace contend::store {

// Step N turns format N + 1 into the next. They run in order on a copy in memory, and never on the
// user's file. Until a format is released its step may grow; after that it never changes.
constexpr std::array kMigrations = {
    "ALTER TABLE touches RENAME COLUMN company TO parallel_share;"
    "ALTER TABLE run ADD COLUMN per_cpu INTEGER DEFAULT 0;"
    "ALTER TABLE run ADD COLUMN kernel_samples INTEGER DEFAULT 0;"
    "ALTER TABLE run ADD COLUMN lost_hardware INTEGER DEFAULT 0;",
};

constexpr int kRecordingFormat = 1 + int(kMigrations.size());

}  // namespace contend::store
