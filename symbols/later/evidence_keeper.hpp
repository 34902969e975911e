// Gathers, while a recording is named, what `contend symbolize` will need of files and threads.
#pragma once

#include <map>
#include <memory>

#include "symbols/data/pointer_trace.hpp"
#include "symbols/kept_evidence.hpp"

namespace contend::symbols {

class EvidenceKeeper {
 public:
  using Image = std::shared_ptr<const ProcessImage>;

  EvidenceKeeper(ModuleCache& modules, CallRoutes& routes, FactCache& facts)
      : modules_(modules), routes_(routes), facts_(facts) {}

  // For Frame::stripped_file: none unless a debug file could say more.
  KeptFileId stripped_file(Module& module);
  bool is_stripped_data(const ProcessImage& image, uint64_t address);

  // Keeps which file the address is in, if any.
  KeptImageId keep_address(const Image& image, uint64_t address);
  // Keeps what Symbolizer::name_data() needs for the same arguments.
  KeptPointers keep_state(const Image& image, const ThreadState& state, uint64_t address,
                          uint64_t access_ip);

  // All that was kept since the last call, while its files can still be read. Ids of files stay.
  KeptCode take();

 private:
  struct File {
    Module* module = nullptr;  // null unless it was used since the last take()
    std::map<std::tuple<uint64_t, KeptFileId, uint64_t>, KeptRoute> routes;
  };
  struct WantedFunction {
    size_t depth = 0;  // the least, in frames that are not a runtime's
    uint64_t uses = 0;
    Image image;
  };

  KeptFileId id_of(Module& module);
  KeptImageId id_of(const Image& image);
  void keep_mapping(const Image& image, const LoadedModule& module, AddressRange elf_range);
  void want_function(const Image& image, Module& module, uint64_t elf_address, size_t depth);
  void keep_route(const Image& image, const MachineFrame& caller, const MachineFrame& callee,
                  size_t depth);
  FunctionOutline outline_of(const ProcessImage& image, Module& module, AddressRange range);

  ModuleCache& modules_;
  CallRoutes& routes_;
  FactCache& facts_;
  std::map<std::pair<std::string, std::string>, KeptFileId> file_ids_;  // by path and build id
  Table<KeptFileId, File> files_{File{}};
  std::map<Image, KeptImageId> image_ids_;
  Table<KeptImageId, KeptImage> images_;
  std::map<std::pair<KeptFileId, uint64_t>, WantedFunction> functions_;
  std::map<std::pair<Module*, uint64_t>, CallEffect> effects_;  // of direct calls, by target
};

}  // namespace contend::symbols
