#include "render/json.hpp"

#include <fmt/core.h>

namespace contend {

Json address_json(uint64_t address) { return fmt::format("{:#x}", address); }

Json metric_json(const Metric& metric) {
  return {{"measured", or_null(metric.measured)}, {"low", or_null(metric.low)},
          {"high", or_null(metric.high)},         {"source", or_null(metric.source)},
          {"reason", or_null(metric.reason)},     {"predicted", or_null(metric.predicted)},
          {"verdict", to_string(metric.verdict)}};
}

std::string json_document(const Json& object) {
  // Thread names and symbols can hold any bytes.
  return merged({{"schema", 1}}, object).dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace contend
