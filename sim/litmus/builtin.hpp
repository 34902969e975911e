// The litmus tests that come with Contend.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace contend::sim::litmus {

struct BuiltinTest {
  std::string name;
  std::string summary;
  std::string text;
};

const std::vector<BuiltinTest>& builtin_tests();
// In any letter case, and also by herd7's plural, as in SB+mfences. Null if there is none.
const BuiltinTest* find_builtin_test(std::string_view name);

}  // namespace contend::sim::litmus
