// The phrases that all advice shares: lists, places in the source, and the program's language.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace contend::advice {

enum class Language { Cpp, C, Rust, Go, Java };

// Empty when the user's frames do not tell.
std::optional<Language> language_of(const Stack& stack);
// That of the first stack that tells, or else C++.
Language language_of(const LineFinding& finding);
Language language_of(const WaitFinding& lock);

// "a", "a and b", "a, b and c", without repeats.
std::string listed(const std::vector<std::string>& all);
// The same, but a long list ends in "and 2 more".
std::string first_few_listed(const std::vector<std::string>& all);

// "Stats::hits (stats.h:12)", or only the name.
std::string with_place(const std::string& name, const SourcePlace& place);
std::string with_place(const Frame& frame);

// Appends a sentence, unless the text has it already.
void add_sentence(std::string& text, const std::string& sentence);

}  // namespace contend::advice
