// The conventions that every JSON document shares.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "model/metric.hpp"

namespace contend {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename Items, typename Convert>
Json json_list(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

inline Json merged(Json object, const Json& more) {
  object.update(more);
  return object;
}

Json address_json(uint64_t address);
Json metric_json(const Metric& metric);

// The text of a whole document: the object with "schema" in front, and a final newline.
std::string json_document(const Json& object);
// The same on one line, for a stream of documents.
std::string json_line(const Json& object);

}  // namespace contend
