// Lists that only their own kind of index can look into, so that a site is never taken for a stack.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace contend {

enum class StackId : uint32_t {};
enum class NameId : uint32_t { Unknown };
// Rows of the evidence for naming later.
enum class KeptFileId : uint32_t { None };
enum class KeptSiteId : uint32_t { None };

template <typename Id, typename Row>
struct Table : std::vector<Row> {
  using Rows = std::vector<Row>;
  using Rows::Rows;

  typename Rows::reference operator[](Id id) { return Rows::operator[](size_t(id)); }
  typename Rows::const_reference operator[](Id id) const { return Rows::operator[](size_t(id)); }
  bool has(Id id) const { return size_t(id) < this->size(); }
  Id next_id() const { return Id(this->size()); }
  Id add(Row row) {
    this->push_back(std::move(row));
    return Id(this->size() - 1);
  }
};

}  // namespace contend
