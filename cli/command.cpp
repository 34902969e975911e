#include "cli/command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/render/terminal.hpp"

namespace contend::cli {

Option Option::required() const { return Option(option_->required()); }
Option Option::value_name(const std::string& name) const {
  return Option(option_->type_name(name));
}
Option Option::comma_separated() const { return Option(option_->delimiter(',')); }
Option Option::show_default() const { return Option(option_->capture_default_str()); }
Option Option::excludes(Option other) const { return Option(option_->excludes(other.option_)); }
Option Option::needs(Option other) const { return Option(option_->needs(other.option_)); }

Option Option::choices(const std::vector<std::string>& allowed) const {
  return Option(option_->transform(CLI::IsMember(allowed, CLI::ignore_case)));
}

Option Option::range(double lowest, double highest) const {
  return Option(option_->check([=](const std::string& text) {
    double value = 0;
    const bool fits = CLI::detail::lexical_cast(text, value) && value >= lowest && value <= highest;
    return fits ? "" : fmt::format("{} is not a number from {} to {}", text, lowest, highest);
  }));
}

Option Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  return Option(app_.add_flag(names, value, help));
}

template <typename T>
Option Arguments::option(const std::string& names, T& value, const std::string& help) {
  CLI::Option* added = app_.add_option(names, value, help);
  if (added->nonpositional()) added->allow_extra_args(false);
  return Option(added);
}

#define CONTEND_OPTION_TYPE(T)                                                          \
  template Option Arguments::option(const std::string&, std::add_lvalue_reference_t<T>, \
                                    const std::string&);
CONTEND_OPTION_TYPE(std::string)
CONTEND_OPTION_TYPE(int)
CONTEND_OPTION_TYPE(uint64_t)
CONTEND_OPTION_TYPE(double)
CONTEND_OPTION_TYPE(std::optional<std::string>)
CONTEND_OPTION_TYPE(std::optional<int>)
CONTEND_OPTION_TYPE(std::optional<uint64_t>)
CONTEND_OPTION_TYPE(std::optional<double>)
CONTEND_OPTION_TYPE(std::vector<std::string>)
CONTEND_OPTION_TYPE(std::vector<int>)

void Arguments::target_command(std::vector<std::string>& words) {
  app_.prefix_command();
  target_words_ = &words;
}

void Arguments::footer(const std::string& text) { app_.footer(text); }

std::vector<CommandEntry>& command_entries() {
  static std::vector<CommandEntry> entries;
  return entries;
}

namespace {

constexpr std::array kTopicHeadings = {"Your program", "Built-in workloads", "Learning",
                                       "This machine"};

struct DeclaredCommand {
  std::string name;
  CLI::App* app;
  std::unique_ptr<Command> command;
  std::vector<std::string>* target_words;
};

std::vector<DeclaredCommand> declare_commands(CLI::App& root) {
  auto entries = command_entries();
  std::ranges::sort(entries, {},
                    [](const auto& entry) { return std::tie(entry.topic, entry.name); });
  std::vector<DeclaredCommand> declared;
  CLI::App* sim = nullptr;
  for (const CommandEntry& entry : entries) {
    const char* heading = kTopicHeadings.at(size_t(entry.topic));
    const bool in_sim = entry.name.starts_with("sim ");
    if (in_sim && sim == nullptr) {
      sim = root.add_subcommand("sim", "Run the simulator alone: kernel, mesi, lock or object");
      sim->group(heading)->require_subcommand(0, 1);
    }
    CLI::App* app =
        in_sim ? sim->add_subcommand(entry.name.substr(4), entry.summary)->group("Commands")
               : root.add_subcommand(entry.name, entry.summary)->group(heading);
    auto command = entry.make();
    Arguments arguments(*app);
    command->declare(arguments);
    declared.push_back({entry.name, app, std::move(command), arguments.target_words()});
  }
  return declared;
}

DeclaredCommand* named_command(std::vector<DeclaredCommand>& commands,
                               const std::vector<std::string>& words) {
  for (DeclaredCommand& command : commands) {
    const auto name = split(command.name);
    if (name.size() <= words.size() && std::equal(name.begin(), name.end(), words.begin())) {
      return &command;
    }
  }
  return nullptr;
}

// CLI11 rewrites some values, such as "[a,b]", so a target's words never pass through it.
void parse(CLI::App& root, const DeclaredCommand* named, std::vector<std::string> words) {
  const bool has_target = named != nullptr && named->target_words != nullptr;
  const auto dashes = has_target ? std::ranges::find(words, "--") : words.end();
  const std::vector<std::string> tail(dashes, words.end());
  words.erase(dashes, words.end());
  std::ranges::reverse(words);
  root.parse(words);
  if (!has_target) return;

  std::vector<std::string>& target = *named->target_words;
  target = named->app->remaining();
  if (!target.empty() && target[0].starts_with('-')) throw CLI::ExtrasError({target[0]});
  if (!tail.empty())
    target.insert(target.end(), tail.begin() + (target.empty() ? 1 : 0), tail.end());
}

int exit_status_for(ErrorKind kind, bool wraps_target) {
  switch (kind) {
    case ErrorKind::CannotExecute: return kCannotExecute;
    case ErrorKind::CommandNotFound: return kCommandNotFound;
    case ErrorKind::Usage: return wraps_target ? kWrapperFailed : kBadUsage;
    case ErrorKind::Failure: break;
  }
  return wraps_target ? kWrapperFailed : kFailed;
}

}  // namespace

int run_command_line(std::vector<std::string> words) {
  CLI::App root("Contend shows what threads cost each other: false sharing, fences and locks.",
                "contend");
  root.set_version_flag("--version", "contend " CONTEND_VERSION);
  root.require_subcommand(0, 1);
  auto commands = declare_commands(root);
  const DeclaredCommand* named = named_command(commands, words);
  const auto fail = [&](const Error& error) {
    print_error(error);
    return exit_status_for(error.kind(), named != nullptr && named->target_words != nullptr);
  };
  try {
    parse(root, named, std::move(words));
    if (named == nullptr) {
      fmt::print(stderr, "{}", root.help());
      return kBadUsage;
    }
    const int status = named->command->run();
    if (std::fflush(stdout) != 0) throw Error::system("cannot write the result");
    return status;
  } catch (const CLI::Success& help_or_version) {
    return root.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::string name = named == nullptr ? "" : named->name + " ";
    return fail(Error::usage("bad usage", error.what(), "See `contend " + name + "--help`."));
  } catch (const Error& error) {
    return fail(error);
  } catch (const std::exception& error) {
    return fail(Error("failed", error.what(), ""));
  }
}

}  // namespace contend::cli
