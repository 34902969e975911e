#include "cli/render/html/result_pages.hpp"

#include <unordered_map>

#include "base/embedded.hpp"
#include "cli/render/html/page.hpp"

namespace contend::cli {
namespace {

CONTEND_EMBEDDED(results_results_css)
CONTEND_EMBEDDED(results_widgets_js)
CONTEND_EMBEDDED(results_charts_js)
CONTEND_EMBEDDED(results_flame_js)
CONTEND_EMBEDDED(results_lines_js)
CONTEND_EMBEDDED(results_locks_js)
CONTEND_EMBEDDED(results_report_js)
CONTEND_EMBEDDED(results_diff_js)
CONTEND_EMBEDDED(results_metrics_js)
CONTEND_EMBEDDED(results_run_js)
CONTEND_EMBEDDED(results_validate_js)

// A document as a table of its distinct values, the whole document last. Most of a report is the
// same frames, stacks and keys over again, and each of them is stored once. An array or object is
// a list of indices into the table: first that of its keys, or of null, and then its values.
class ValueTable {
 public:
  size_t pack(const Json& value) {
    if (!value.is_structured()) return index_of(value);
    Json keys;
    Json entry = Json::array({0});
    if (value.is_object()) keys = Json::array();
    for (const auto& item : value.items()) {
      if (value.is_object()) keys.push_back(item.key());
      entry.push_back(pack(item.value()));
    }
    entry[0] = pack(keys);
    return index_of(entry);
  }
  const Json& entries() const { return entries_; }

 private:
  size_t index_of(const Json& entry) {
    const auto [found, added] = indices_.try_emplace(entry, entries_.size());
    if (added) entries_.push_back(entry);
    return found->second;
  }

  Json entries_ = Json::array();
  std::unordered_map<Json, size_t> indices_;
};

std::string result_page(const char* title, std::vector<std::string_view> scripts,
                        const Json& document) {
  ValueTable table;
  table.pack(document);
  scripts.insert(scripts.begin(), {results_widgets_js(), results_charts_js()});
  return html_page({title, {results_results_css()}, std::move(scripts)}, table.entries());
}

}  // namespace

std::string report_page(const Json& report) {
  return result_page(
      "Contend report",
      {results_flame_js(), results_lines_js(), results_locks_js(), results_report_js()}, report);
}

std::string diff_page(const Json& diff) {
  return result_page("Contend diff", {results_lines_js(), results_diff_js()}, diff);
}

std::string run_page(const Json& results) {
  return result_page("Contend: measured and predicted", {results_metrics_js(), results_run_js()},
                     results);
}

std::string validate_page(const Json& scores) {
  return result_page("Contend: validation", {results_metrics_js(), results_validate_js()}, scores);
}

}  // namespace contend::cli
