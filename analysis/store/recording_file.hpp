// A recording as one SQLite file.
#pragma once

#include <string>

#include "analysis/model/recording.hpp"

namespace contend {

constexpr int kRecordingFormat = 1;
constexpr const char* kDefaultRecordingPath = "recording.contend";

// The whole file, for the caller to write in one piece.
std::string recording_bytes(const Recording& recording);

// Refuses a foreign, damaged or newer file, and says which it is.
Recording load_recording(const std::string& path);

}  // namespace contend
