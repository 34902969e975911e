#include "sim/machine_file.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "sim/profiles.hpp"

namespace contend::sim {
namespace {

TEST(MachineFile, ReadsBackWhatItWrites) {
  MachineModel model = machine_profiles().at("ryzen-5950x");
  model.set_link(3, 9, {77, 7});
  const std::string text = machine_text(model);
  EXPECT_EQ(machine_text(parse_machine(text, "test")), text);
  EXPECT_EQ(parse_machine(text, "test").link(9, 3).transfer_ns, 77);
}

TEST(MachineFile, ProfilesHaveSocketsAndClustersAndSayThatTheyAreNotValidated) {
  const MachineModel epyc = machine_profiles().at("epyc-milan-2s");
  EXPECT_EQ(epyc.cores, 96);
  EXPECT_LT(epyc.link(0, 7).transfer_ns, epyc.link(0, 8).transfer_ns);
  EXPECT_LT(epyc.link(0, 47).transfer_ns, epyc.link(0, 48).transfer_ns);
  for (const auto& [name, model] : machine_profiles()) {
    EXPECT_FALSE(model.measured);
    EXPECT_THAT(model.origin, testing::HasSubstr("not validated"));
  }
}

TEST(MachineFile, NewCoresAreAsFarAsTheFarthest) {
  MachineModel model = machine_profiles().at("ryzen-5950x");
  model.resize(20);
  EXPECT_EQ(model.link(8, 9).transfer_ns, 17);
  EXPECT_EQ(model.link(0, 19).transfer_ns, 85);
}

TEST(MachineFile, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{\n\"schema\" 1}", "line 2"},
      {"[]", "has no \"schema\""},
      {R"({"schema": 2})", "is newer"},
      {R"({"schema": 1})", R"(needs "topology" or "matrix")"},
      {R"({"schema": 1, "costs": {"atomic": 1}})", "costs has \"atomic\", which is not one of"},
      {R"({"schema": 1, "costs": {"atomic_ns": -1}})", "costs.atomic_ns must be a number"},
      {R"({"schema": 1, "traits": {"merges_stores": "yes"}})", "must be true or false"},
      {R"({"schema": 1, "matrix": {"cores": 2, "transfer_ns": [[1]]}})", "must list 2 items"},
      {R"({"schema": 1, "topology": {"sockets": 4, "clusters_per_socket": 1,
           "cores_per_cluster": 100, "same_cluster": {"transfer_ns": 9, "request_ns": 1}}})",
       "more than 256 cores"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parse_machine(bad.first, "m.json"); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(bad.second)));
  }
}

}  // namespace
}  // namespace contend::sim
