// Java's view of a litmus test: its barriers, its outcomes on each model and its data races.
#include <fmt/core.h>

#include "cli/render/litmus/litmus_text.hpp"

namespace contend::cli {
namespace {

std::string barrier_listing_text(const sim::litmus::Study& study, const Palette& palette) {
  Table table("lll");
  const auto or_nothing = [](const std::string& text) { return text.empty() ? "nothing" : text; };
  bool any_inserted = false;
  for (size_t thread = 0; thread < study.java->listings.size(); ++thread) {
    const std::string name = shorten(printable(study.program.threads[thread].name), 40);
    table.add({palette(Colour::Bold, "thread " + name), palette(Colour::Bold, "on x86"),
               palette(Colour::Bold, "on weak")});
    for (const sim::litmus::LoweredLine& line : study.java->listings[thread]) {
      const std::string java = shorten(printable(line.java), 48);
      table.add({line.inserted ? palette(Colour::Cyan, "+ " + java) : "  " + java,
                 or_nothing(line.x86), or_nothing(line.weak)});
      any_inserted |= line.inserted;
    }
  }
  return table.render() +
         (any_inserted ? "+ marks a barrier that volatile inserts. One that becomes nothing still "
                         "binds the compiler.\n\n"
                       : "\n");
}

std::string java_outcomes_text(const sim::litmus::Study& study, const Palette& palette) {
  Table table("lllll");
  table.add({"", "sc", "tso", "weak", "outcome (simulated)"});
  for (const auto& [outcome, causes] : study.java->outcomes) {
    const bool is_asked = study.program.question.asks_for(outcome);
    const std::string text = printable(study.program.format_outcome(outcome));
    table.add({is_asked ? "*" : " ", name_of(causes[0]), name_of(causes[1]), name_of(causes[2]),
               is_asked ? palette(Colour::Yellow, text) : text});
  }
  return table.render() +
         "* is the asked outcome. hardware: the machine alone gives it, from the code as "
         "written.\n" +
         (study.request.options.compiler_reorders
              ? "compiler: it appears only if the compiler reorders plain accesses, as it may.\n\n"
              : "The compiler is left out here; a real one may give more.\n\n");
}

std::string races_text(const std::vector<sim::litmus::Race>& races, const Palette& palette) {
  if (races.empty())
    return "No data race: happens-before orders all conflicting plain accesses.\n\n";
  Table table("llll", 2);
  for (const sim::litmus::Race& race : races) {
    for (const sim::litmus::RacingAccess* access : {&race.first, &race.second}) {
      table.add({access == &race.first ? shorten(printable(race.field), 24) : "",
                 shorten(printable(access->thread), 16) + (access->writes ? " writes" : " reads"),
                 fmt::format("line {}", access->line), shorten(printable(access->text), 36)});
    }
  }
  return palette(Colour::Red, "Data races:") + " happens-before leaves these pairs unordered.\n" +
         table.render() + "\n";
}

}  // namespace

std::string render_java_view(const sim::litmus::Study& study, const Palette& palette) {
  return barrier_listing_text(study, palette) + java_outcomes_text(study, palette) +
         races_text(study.java->races, palette);
}

}  // namespace contend::cli
