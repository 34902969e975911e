#include "render/help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "render/terminal.hpp"

namespace contend {
namespace {

constexpr const char* kPurpose =
    "shows what threads cost each other: false sharing, fences and locks";

constexpr size_t kMostChoicesInSynopsis = 4;

std::string meaning_of(const OptionHelp& option) {
  if (option.choices.size() <= kMostChoicesInSynopsis) return option.text;
  return fmt::format("{}. One of: {}", option.text, fmt::join(option.choices, ", "));
}

std::string synopsis_of(const OptionHelp& option) {
  const bool lists = !option.choices.empty() && option.choices.size() <= kMostChoicesInSynopsis;
  const std::string value =
      !lists ? option.value : fmt::format("{}", fmt::join(option.choices, "|"));
  return std::string(trim(fmt::format("{} {}", fmt::join(option.names, ", "), value)));
}

std::string help_entry(const std::string& term, const std::string& text, size_t width) {
  if (term.size() + 1 < width) return wrap(text, fmt::format("  {:<{}}", term, width));
  return "  " + term + "\n" + wrap(text, std::string(width + 2, ' '));
}

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if ((letter == '.' || letter == '\'') && (escaped.empty() || escaped.back() == '\n'))
      escaped += "\\&";
    escaped += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  }
  return escaped;
}

}  // namespace

std::string render_overview(const std::vector<CommandHelp>& commands) {
  std::string text = fmt::format("Contend {}.\n\nUsage: contend COMMAND [OPTIONS]\n", kPurpose);
  for (size_t i = 0; i < commands.size(); ++i) {
    if (i == 0 || commands[i].topic != commands[i - 1].topic)
      text += "\n" + commands[i].topic + ":\n";
    text += help_entry(commands[i].name, commands[i].summary, 13);
  }
  return text +
         "\n`contend COMMAND --help` gives its options, and `contend --version` the version.\n";
}

std::string render_help(const CommandHelp& command) {
  std::string text = fmt::format("{}\nUsage: contend {} {}\n\n", wrap(command.summary),
                                 command.name, command.usage);
  for (const OptionHelp& option : command.options)
    text += help_entry(synopsis_of(option), meaning_of(option), 26);
  return command.footer.empty() ? text : text + "\n" + command.footer + "\n";
}

std::string render_man_page(const std::vector<CommandHelp>& commands) {
  std::string page = fmt::format(R"(.TH CONTEND 1 "" "contend {}" "User Commands"
.SH NAME
contend \- {}
.SH SYNOPSIS
.B contend
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Contend names the fields that share a cache line and the locks that threads wait for, in unmodified
programs and on machines without hardware counters. It also runs its own workloads and litmus tests,
and compares them with its simulator. Results go to standard output, and diagnostics to standard error.
.SH COMMANDS
)",
                                 CONTEND_VERSION, kPurpose);
  for (const CommandHelp& command : commands) {
    page += fmt::format(".SS contend {} {}\n{}.\n", command.name, roff(command.usage),
                        roff(command.summary));
    for (const OptionHelp& option : command.options) {
      page += fmt::format(".TP\n.B {}\n{}\n", roff(synopsis_of(option)), roff(meaning_of(option)));
    }
    if (!command.footer.empty()) page += ".PP\n.nf\n" + roff(command.footer) + "\n.fi\n";
  }
  return page + R"(.SH EXIT STATUS
0 done, 1 error, 2 bad usage, 3 a requested gate failed, 4 a requested gate could not tell.
.B record
and
.B stat
exit with their command's status, or with 125 to 127 for their own failures.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
.BR perf\-c2c (1),
and the manual in
.IR share/doc/contend .
)";
}

std::string render_bash_completion(const std::vector<CommandHelp>& commands) {
  std::set<std::string_view> first_words;
  std::vector<std::string_view> sim_words;
  std::string values;
  std::string options;
  for (const CommandHelp& command : commands) {
    const auto words = split(command.name);
    first_words.insert(words[0]);
    if (words.size() > 1) sim_words.push_back(words[1]);
    std::vector<std::string> names = {"--help"};
    for (const OptionHelp& option : command.options) {
      names.insert(names.end(), option.names.begin(), option.names.end());
      if (option.choices.empty() || option.names.empty()) continue;
      values += fmt::format("    '{}'*' {} '*) words='{}' ;;\n", command.name, option.names.back(),
                            fmt::join(option.choices, " "));
    }
    options += fmt::format("    '{} '*' -') words='{}' ;;\n", command.name, fmt::join(names, " "));
  }
  return fmt::format(R"(# Completion for contend. Anything not listed here completes as a file name.
_contend() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]] && return
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[2]-}} ${{COMP_WORDS[COMP_CWORD - 1]}} ${{current:0:1}}" in
{}{}  esac
  ((COMP_CWORD == 1)) && words='{} --help --version'
  ((COMP_CWORD == 2)) && [[ ${{COMP_WORDS[1]}} == sim ]] && words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _contend contend
)",
                     values, options, fmt::join(first_words, " "), fmt::join(sim_words, " "));
}

}  // namespace contend
