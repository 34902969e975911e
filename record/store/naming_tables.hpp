// The tables that let `contend symbolize` name a recording. It has them only if a file was
// stripped.
#pragma once

#include "model/recording.hpp"
#include "record/store/database.hpp"

namespace contend::store {

void write_naming_tables(const Database& database, const NamingEvidence& evidence);
// After the other tables. Sets Recording::naming if there are any, and refuses damaged ones.
void read_naming_tables(const Database& database, Recording& recording);

}  // namespace contend::store
