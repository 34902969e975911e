#include "record/target/code_places.hpp"

#include <boost/container_hash/hash.hpp>
#include <tuple>

namespace contend {

std::vector<CodePlace> code_places(const ProcessImage& image, std::span<const uint64_t> addresses) {
  std::vector<CodePlace> places;
  places.reserve(addresses.size());
  for (const uint64_t address : addresses) {
    const Mapping* code = image.find(address);
    if (code == nullptr || is_generated_code(*code)) {
      places.push_back({uint64_t(image.pid), address});
    } else {
      places.push_back({boost::hash_value(std::tie(code->device, code->inode, code->version,
                                                   code->build_id, code->path)),
                        address - code->start + code->file_offset});
    }
  }
  return places;
}

}  // namespace contend
