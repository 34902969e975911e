// contend doctor: what this machine can measure, what it cannot, and what would change that.
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/render/machine/examination.hpp"
#include "cli/self_test.hpp"

namespace contend::cli {
namespace {

class DoctorCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.flag("--self-test", self_test_,
                   "Record a known case of false sharing, and check that it is found");
    arguments.flag("--json", json_, "Print JSON");
  }

  int run() override {
    if (self_test_) return run_self_test(json_);
    const Examination found = examine_machine();
    print_result(json_ ? json_document(examination_json(found))
                       : render_examination(found, Palette(stdout)));
    return kDone;
  }

 private:
  bool self_test_ = false;
  bool json_ = false;
};

const Registered<DoctorCommand> kDoctor(
    "doctor", Topic::Machine, "Show what this machine can measure, and how to get the rest");

}  // namespace
}  // namespace contend::cli
