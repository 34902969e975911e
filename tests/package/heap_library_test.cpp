#include <gmock/gmock.h>

#include <regex>

#include "base/embedded.hpp"
#include "tests/support/process.hpp"

CONTEND_EMBEDDED(heap_hooks_library)

namespace contend::test {
namespace {

// The first group of each match in what `readelf OPTION` says of the library.
Words heap_library_facts(const std::string& option, const std::regex& pattern) {
  const TempDir folder;
  const std::string library = folder.write("heap.so", std::string(heap_hooks_library()));
  const std::string text = run({"readelf", "--wide", option, library}).out;
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

TEST(HeapLibrary, NeedsNoSymbolNewerThanGlibc231) {
  const Words versions = heap_library_facts("--version-info", std::regex(R"(Name: (\S+))"));
  ASSERT_FALSE(versions.empty());
  EXPECT_THAT(versions,
              testing::Each(testing::MatchesRegex(R"(GLIBC_2\.([12]?[0-9]|3[01])(\.[0-9]+)?)")));
}

// libdl has dlsym before glibc 2.34.
TEST(HeapLibrary, NeedsOnlyTheCLibrary) {
  EXPECT_THAT(heap_library_facts("--dynamic", std::regex(R"(Shared library: \[(\S+)\])")),
              testing::UnorderedElementsAre("libc.so.6", "libdl.so.2"));
}

}  // namespace
}  // namespace contend::test
