// What the commands declare about themselves, and its three forms: --help, a man page, completions.
#pragma once

#include <string>
#include <vector>

namespace contend {

struct OptionHelp {
  std::vector<std::string> names;  // with their dashes; none for a positional argument
  std::string value;               // "FILE"; empty for a flag
  std::vector<std::string> choices;
  std::string text;
};

struct CommandHelp {
  std::string name;
  std::string topic;
  std::string summary;
  std::string usage;  // what follows the name
  std::vector<OptionHelp> options;
  std::string footer;
};

std::string render_overview(const std::vector<CommandHelp>& commands);
std::string render_help(const CommandHelp& command);
std::string render_man_page(const std::vector<CommandHelp>& commands);
std::string render_bash_completion(const std::vector<CommandHelp>& commands);

}  // namespace contend
