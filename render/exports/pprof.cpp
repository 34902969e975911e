#include "render/exports/pprof.hpp"

#include <zlib.h>

#include <array>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <utility>

#include "base/error.hpp"
#include "render/terminal.hpp"

namespace contend {
namespace {

using protozero::pbf_writer;

// Field numbers from pprof's profile.proto.
enum ProfileField {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kStringTable = 6,
  kDurationNanos = 10,
  kDefaultSampleType = 14,
};
enum ValueTypeField { kTypeName = 1, kTypeUnit };
enum SampleField { kSampleLocations = 1, kSampleValues, kSampleLabel };
enum LabelField { kLabelKey = 1, kLabelText };
enum MappingField {
  kMappingId = 1,
  kMappingFile = 5,
  kHasFunctions = 7,
  kHasFiles,
  kHasLines,
  kHasInlines
};
enum LocationField { kLocationId = 1, kLocationMapping, kLocationLine = 4 };
enum ProfileLineField { kLineFunction = 1, kLineNumber };
enum FunctionField { kFunctionId = 1, kFunctionName, kFunctionFile = 4 };

constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr std::array kCostNames = {"contended_cpu", "lock_wait", "lock_holder", "other_wait"};

// Protocol buffers allow fields in any order, so each entry is written when it is first needed.
class PprofWriter {
 public:
  explicit PprofWriter(std::string& bytes) : profile_(bytes) { string_id(""); }

  void write(const StackCosts& costs) {
    for (size_t kind = 0; kind < kCostNames.size(); ++kind) {
      const bool samples = CostKind(kind) == CostKind::ContendedCpu && !costs.cpu_in_ns;
      add(kSampleType, {{kTypeName, string_id(kCostNames.at(kind))},
                        {kTypeUnit, string_id(samples ? "count" : "nanoseconds")}});
    }
    std::array<uint64_t, kCostNames.size()> totals{};
    for (const StackCost& cost : costs.costs) {
      add_sample(cost);
      totals.at(size_t(cost.kind)) += cost.value;
    }
    profile_.add_uint64(kDurationNanos, costs.duration_ns);
    profile_.add_uint64(kDefaultSampleType,
                        string_id(kCostNames.at(totals[1] > totals[0] ? 1 : 0)));
  }

 private:
  using Fields = std::initializer_list<std::pair<int, uint64_t>>;

  static void add(pbf_writer& parent, int tag, Fields fields) {
    pbf_writer message(parent, tag);
    for (const auto& [field, value] : fields) message.add_uint64(field, value);
  }
  void add(int tag, Fields fields) { add(profile_, tag, fields); }

  // Strings must be valid UTF-8, and pprof prints them as they are.
  uint64_t string_id(const std::string& text) {
    const auto [entry, added] = strings_.try_emplace(text, strings_.size());
    if (added) profile_.add_string(kStringTable, printable(text));
    return entry->second;
  }

  // The flags tell pprof that there is nothing left to look up in the files.
  uint64_t mapping_id(const std::string& module) {
    const auto [entry, added] = mappings_.try_emplace(module, mappings_.size() + 1);
    if (added) {
      add(kMapping, {{kMappingId, entry->second},
                     {kMappingFile, string_id(module)},
                     {kHasFunctions, 1},
                     {kHasFiles, 1},
                     {kHasLines, 1},
                     {kHasInlines, 1}});
    }
    return entry->second;
  }

  uint64_t function_id(const Frame& frame) {
    const auto [entry, added] =
        functions_.try_emplace({frame.function, frame.file}, functions_.size() + 1);
    if (added) {
      add(kFunction, {{kFunctionId, entry->second},
                      {kFunctionName, string_id(frame.function)},
                      {kFunctionFile, string_id(frame.file)}});
    }
    return entry->second;
  }

  // A location is one machine frame: the functions inlined at it, and last the one that holds them.
  uint64_t location_id(const Stack& frames) {
    const auto [entry, added] = locations_.try_emplace(frames, locations_.size() + 1);
    if (!added) return entry->second;
    const uint64_t mapping = mapping_id(frames.back().module);
    std::string bytes;
    pbf_writer location(bytes);
    location.add_uint64(kLocationId, entry->second);
    location.add_uint64(kLocationMapping, mapping);
    for (const Frame& frame : frames) {
      add(location, kLocationLine,
          {{kLineFunction, function_id(frame)}, {kLineNumber, frame.line}});
    }
    profile_.add_message(kLocation, bytes);
    return entry->second;
  }

  void add_sample(const StackCost& cost) {
    std::vector<uint64_t> locations;
    Stack frames;
    for (const Frame& frame : cost.stack) {
      frames.push_back(frame);
      if (!frame.inlined || &frame == &cost.stack.back()) {
        locations.push_back(location_id(std::exchange(frames, {})));
      }
    }
    std::array<uint64_t, kCostNames.size()> values{};
    values.at(size_t(cost.kind)) = cost.value;
    std::string bytes;
    pbf_writer sample(bytes);
    sample.add_packed_uint64(kSampleLocations, locations.begin(), locations.end());
    sample.add_packed_uint64(kSampleValues, values.begin(), values.end());
    add(sample, kSampleLabel,
        {{kLabelKey, string_id("subject")}, {kLabelText, string_id(cost.subject)}});
    profile_.add_message(kSample, bytes);
  }

  pbf_writer profile_;
  std::map<std::string, uint64_t> strings_;
  std::map<std::string, uint64_t> mappings_;
  std::map<std::pair<std::string, std::string>, uint64_t> functions_;
  std::map<Stack, uint64_t> locations_;
};

std::string gzipped(std::string plain) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindowBits, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, plain.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_in = plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  const int result = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (result != Z_STREAM_END) throw Error("cannot compress the profile", zError(result), "");
  return packed;
}

}  // namespace

std::string pprof_bytes(const StackCosts& costs) {
  std::string bytes;
  PprofWriter(bytes).write(costs);
  return gzipped(std::move(bytes));
}

// Every profile opens with the same two strings.
bool is_pprof_profile(std::string_view start) {
  std::string opening;
  for (const char* text : {"", kCostNames[0]}) pbf_writer(opening).add_string(kStringTable, text);
  std::string packed(start);
  std::string plain(opening.size(), '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = uInt(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(plain.data()),
                  .avail_out = uInt(plain.size())};
  inflateInit2(&stream, kGzipWindowBits);
  inflate(&stream, Z_SYNC_FLUSH);
  inflateEnd(&stream);
  return plain == opening;
}

}  // namespace contend
