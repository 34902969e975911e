// A recording as one SQLite file.
#pragma once

#include <string>
#include <string_view>

#include "model/recording.hpp"

namespace contend {

constexpr const char* kDefaultRecordingPath = "recording.contend";

// The whole file, for the caller to write in one piece.
std::string recording_bytes(const Recording& recording);

// Whether a file that starts so is a recording, of any format.
bool is_recording(std::string_view start);

// Refuses a foreign, damaged or newer file, and says which it is.
Recording load_recording(const std::string& path);

}  // namespace contend
