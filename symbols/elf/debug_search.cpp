#include "symbols/elf/debug_search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "symbols/elf/debug_file.hpp"
#include "symbols/elf/debuginfod.hpp"

namespace contend::symbols {
namespace {

namespace fs = std::filesystem;

// "server", "server.debug" and "server.dbg" are all meant for the program "server".
bool is_named_after(const std::string& place, const std::string& program) {
  const fs::path name = fs::path(program).filename();
  return fs::path(place).filename() == name || fs::path(place).stem() == name;
}

void add_once(std::vector<std::string>& notes, std::string note) {
  if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
}

}  // namespace

DebugSearch::DebugSearch(SearchOptions options) : options_(std::move(options)) {
  for (const std::string& folder : options_.folders) {
    if (access(folder.c_str(), R_OK) != 0)
      throw Error::system("cannot read " + folder, errno, "Name the folder with the debug files.");
  }
}

const std::map<std::string, std::string>& DebugSearch::build_ids_in_folders() {
  if (build_ids_) return *build_ids_;
  auto& ids = build_ids_.emplace();
  const auto add = [&](const std::string& place) {
    if (const auto file = ElfFile::open(place)) ids[place] = file->build_id();
  };
  for (const std::string& folder : options_.folders) {
    add(folder);
    std::error_code error;
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::skip_permission_denied, error),
         end;
         !error && entry != end; entry.increment(error)) {
      add(entry->path());
    }
  }
  return ids;
}

bool DebugSearch::visit_places(const std::string& path, const std::string& build_id,
                               const Visit& visit, std::vector<std::string>& notes) {
  // This comes first because it spares a large store of debug files the walk.
  for (const std::string& folder : options_.folders) {
    if (visit(fmt::format("{}/{}.debug", folder, build_id_path(build_id)))) return true;
  }
  for (const auto& [place, id] : build_ids_in_folders()) {
    if ((id == build_id || is_named_after(place, path)) && visit(place)) return true;
  }
  const std::string usual_link = fs::path(path).filename().string() + ".debug";
  if (std::ranges::any_of(debug_file_places(path, build_id, usual_link), visit) || visit(path))
    return true;
  if (!has_debuginfod_servers()) return false;

  if (options_.download_ns > 0) options_.before_download(path, build_id);
  const uint64_t deadline_ns = monotonic_ns() + options_.download_ns;
  Download download = download_debug_file(build_id, deadline_ns);
  options_.download_ns = deadline_ns - std::min(deadline_ns, monotonic_ns());
  if (download.path.empty()) add_once(notes, std::move(download.failure));
  return !download.path.empty() && visit(download.path);
}

// Without it, most names in a file that dwz has been through are missing.
bool DebugSearch::add_supplement(ElfFile& file, const std::string& place,
                                 std::vector<std::string>& notes) {
  const Section* section = file.section(".gnu_debugaltlink");
  const Elf_Data* data = section != nullptr ? elf_rawdata(section->handle, nullptr) : nullptr;
  if (data == nullptr || data->d_buf == nullptr) return true;
  // A path, a zero and the build id.
  const std::span link(static_cast<const uint8_t*>(data->d_buf), data->d_size);
  const auto zero = std::ranges::find(link, 0);
  const std::string path = fs::path(place).parent_path() / std::string(link.begin(), zero);
  const std::string build_id =
      fmt::format("{:02x}", fmt::join(zero == link.end() ? zero : zero + 1, link.end(), ""));
  const auto accept = [&](const std::string& other) {
    auto supplement = ElfFile::open(other);
    if (!supplement || supplement->build_id() != build_id) return false;
    file.set_supplement(std::move(supplement));
    return true;
  };
  if (!build_id.empty() && visit_places(path, build_id, accept, notes)) return true;
  add_once(notes, fmt::format("{} keeps a part of its DWARF in {}, build id {}, which is missing.",
                              place, path, build_id));
  return false;
}

FoundFile DebugSearch::find(const std::string& path, const std::string& build_id) {
  constexpr size_t kMostRefusalsNamed = 3;
  FoundFile found;
  const auto consider = [&](const std::string& place) {
    auto file = ElfFile::open(place);
    if (!file || (!file->has_dwarf() && file->section(".symtab") == nullptr)) return false;
    if (file->build_id() != build_id) {
      if (found.notes.size() < kMostRefusalsNamed) {
        add_once(
            found.notes,
            fmt::format("{} is refused: it is of another build, with {}.", place,
                        file->build_id().empty() ? "no build id" : "build id " + file->build_id()));
      }
      return false;
    }
    const bool has_dwarf = file->has_dwarf();
    if (has_dwarf && !add_supplement(*file, place, found.notes)) return false;
    found.file = std::move(file);
    found.path = place;
    return has_dwarf;
  };
  if (visit_places(path, build_id, consider, found.notes)) found.notes.clear();
  return found;
}

}  // namespace contend::symbols
