#include "symbols/elf/debug_file.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>

#include <boost/crc.hpp>

namespace contend::symbols {
namespace {

bool is_same_build(const ElfFile& program, const ElfFile& candidate, uint32_t link_checksum) {
  if (!program.build_id().empty()) return program.build_id() == candidate.build_id();
  boost::crc_32_type checksum;
  checksum.process_bytes(candidate.contents().data(), candidate.contents().size());
  return checksum.checksum() == link_checksum;
}

}  // namespace

std::string build_id_path(const std::string& build_id) {
  return fmt::format(".build-id/{:.2}/{}", build_id, build_id.size() > 2 ? build_id.substr(2) : "");
}

std::vector<std::string> debug_file_places(const std::string& path, const std::string& build_id,
                                           const std::string& link) {
  std::vector<std::string> places;
  if (!build_id.empty()) places.push_back("/usr/lib/debug/" + build_id_path(build_id) + ".debug");
  if (!link.empty()) {
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    places.push_back(folder + link);
    places.push_back(folder + ".debug/" + link);
    places.push_back("/usr/lib/debug" + folder + link);
  }
  if (!build_id.empty()) places.push_back(path + ".debug");
  return places;
}

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& program, const std::string& path,
                                         const std::vector<std::string>& roots) {
  GElf_Word checksum = 0;
  const char* link = dwelf_elf_gnu_debuglink(program.handle(), &checksum);
  const std::vector<std::string> places =
      debug_file_places(path, program.build_id(), link != nullptr ? link : "");
  for (const std::string& root : roots) {
    for (const std::string& place : places) {
      auto file = ElfFile::open(root + place);
      if (file && file->has_dwarf() && is_same_build(program, *file, checksum)) return file;
    }
  }
  return nullptr;
}

}  // namespace contend::symbols
