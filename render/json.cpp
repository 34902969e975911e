#include "render/json.hpp"

#include <fmt/core.h>

namespace contend {
namespace {

std::string document_text(const Json& object, int indent) {
  // Thread names and symbols can hold any bytes.
  return merged({{"schema", 1}}, object).dump(indent, ' ', true, Json::error_handler_t::replace) +
         "\n";
}

}  // namespace

Json address_json(uint64_t address) { return fmt::format("{:#x}", address); }

Json metric_json(const Metric& metric) {
  return {{"measured", or_null(metric.measured)}, {"low", or_null(metric.low)},
          {"high", or_null(metric.high)},         {"source", or_null(metric.source)},
          {"reason", or_null(metric.reason)},     {"predicted", or_null(metric.predicted)},
          {"verdict", to_string(metric.verdict)}};
}

std::string json_document(const Json& object) { return document_text(object, 2); }

std::string json_line(const Json& object) { return document_text(object, -1); }

}  // namespace contend
