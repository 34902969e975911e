// A recording as one SQLite file.
#pragma once

#include <string>
#include <string_view>

#include "model/recording.hpp"
#include "record/store/database.hpp"

namespace contend {

constexpr const char* kDefaultRecordingPath = "recording.contend";

// The whole file, for the caller to write in one piece.
std::string recording_bytes(const Recording& recording);

// Whether a file that starts so is a recording, of any format.
bool is_recording(std::string_view start);

// Refuses a foreign, damaged or newer file, and says which it is.
Recording load_recording(const std::string& path);

// A recording to change and save again, with Recording::naming. Refuses what load_recording() does.
class StoredRecording {
 public:
  explicit StoredRecording(const std::string& path);

  int64_t format() const { return format_; }  // of the file as it was
  Recording& recording() { return recording_; }
  // Tables that someone has added to the file are in it still.
  std::string bytes() const;

 private:
  store::Database database_;
  int64_t format_;
  Recording recording_;
};

}  // namespace contend
