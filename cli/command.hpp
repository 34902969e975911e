// What a command is, and how it declares its arguments. CLI11 does the parsing behind this front,
// which keeps its slow-compiling headers in one file.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace contend::cli {

enum ExitStatus {
  kDone = 0,
  kFailed = 1,
  kBadUsage = 2,
  kGateFailed = 3,
  kGateInconclusive = 4,
  // For commands that otherwise exit with their target's status, as env(1) does.
  kWrapperFailed = 125,
  kCannotExecute = 126,
  kCommandNotFound = 127,
};

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}
  Option required() const;
  Option value_name(const std::string& name) const;
  Option choices(const std::vector<std::string>& allowed) const;  // in any letter case
  Option range(double lowest, double highest) const;
  Option comma_separated() const;
  Option show_default() const;
  Option excludes(Option other) const;
  Option needs(Option other) const;

 private:
  CLI::Option* option_;
};

class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  Option flag(const std::string& names, bool& value, const std::string& help);
  // `names` is "-o,--output", or a bare word for a positional argument. T is std::string, int,
  // uint64_t or double, or a std::optional or std::vector of one. A named list takes one value
  // each time it is given.
  template <typename T>
  Option option(const std::string& names, T& value, const std::string& help);
  // Everything after `--`, or from the first word that is not an option, untouched.
  void target_command(std::vector<std::string>& words);
  // Examples or notes, shown at the end of --help.
  void footer(const std::string& text);

  std::vector<std::string>* target_words() const { return target_words_; }

 private:
  CLI::App& app_;
  std::vector<std::string>* target_words_ = nullptr;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  virtual int run() = 0;
};

// The headings of `contend --help`, in order.
enum class Topic { YourProgram, Workloads, Learning, Machine };

struct CommandEntry {
  std::string name;  // "run", or "sim lock" for a command inside a group
  Topic topic;
  std::string summary;
  std::unique_ptr<Command> (*make)();
};

std::vector<CommandEntry>& command_entries();

// A command's file ends with: const Registered<RunCommand> kRun("run", Topic::Workloads, "...");
template <typename ConcreteCommand>
struct Registered {
  Registered(const char* name, Topic topic, const char* summary) {
    command_entries().push_back({name, topic, summary, []() -> std::unique_ptr<Command> {
                                   return std::make_unique<ConcreteCommand>();
                                 }});
  }
};

// Parses the words after the program's name, runs the command and returns the exit status.
int run_command_line(std::vector<std::string> words);

}  // namespace contend::cli
