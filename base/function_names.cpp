#include "base/function_names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace contend {
namespace {

// The length of "operator()", "operator->" or Java's "<init>" at the start of the text, whose
// brackets are part of a name. 0 for any other text.
size_t bracketed_name_length(std::string_view text) {
  if (text.starts_with("<init>") || text.starts_with("<clinit>")) return text.find('>') + 1;
  constexpr std::string_view kKeyword = "operator";
  if (text.starts_with("operator()")) return kKeyword.size() + 2;
  if (!text.starts_with(kKeyword)) return 0;
  return std::min(text.size(), text.find_first_not_of("<>=-", kKeyword.size()));
}

std::string without_arguments(std::string_view function) {
  // Rust also writes a method as "<path::Type>::method", and that type is part of the name.
  if (function.starts_with('<')) function.remove_prefix(1);
  // So is the receiver in Go's "main.(*Type).method".
  const size_t receiver = function.find(".(*");
  const size_t method = function.find(").", receiver);
  if (method != function.npos) {
    return std::string(function.substr(0, receiver + 1))
        .append(function.substr(receiver + 3, method - receiver - 3))
        .append(function.substr(method + 1));
  }
  std::string bare;
  int depth = 0;
  while (!function.empty()) {
    const size_t whole = function.starts_with("->") ? 2 : bracketed_name_length(function);
    const std::string_view next = function.substr(0, std::max<size_t>(whole, 1));
    if (next == "<" || next == "(") ++depth;
    if (depth == 0 && next != ">") bare += next;
    if ((next == ">" || next == ")") && depth > 0) --depth;
    function.remove_prefix(next.size());
  }
  // Rust writes a generic method as "Mutex<T>::lock" or as "Mutex::<T>::lock".
  for (size_t at = 0; (at = bare.find("::::")) != bare.npos;) bare.erase(at, 2);
  return bare;
}

// In lower case and each between underscores: "_read_lock_" for "ReadLock".
std::string words_of(std::string_view name) {
  const auto is_upper = [&](size_t at) { return name[at] >= 'A' && name[at] <= 'Z'; };
  const auto is_lower = [&](size_t at) {
    return at < name.size() && name[at] >= 'a' && name[at] <= 'z';
  };
  std::string words = "_";
  for (size_t at = 0; at < name.size(); ++at) {
    const bool starts_word = at > 0 && is_upper(at) && (!is_upper(at - 1) || is_lower(at + 1));
    const bool separates = name[at] == ' ' || name[at] == ':' || name[at] == '.';
    if ((starts_word || separates) && words.back() != '_') words += '_';
    if (!separates) words += name[at];
  }
  return lower_case(words.back() == '_' ? words : words + '_');
}

// Those of a name's last part: "_read_lock_" for "Table::ReadLock(int)".
std::string last_words(std::string_view name) {
  const std::string bare = short_name(name);
  return words_of(bare.substr(bare.find_last_of(":.") + 1));
}

// "rocksdb::port::Mutex" for its Lock(), and empty for a free function.
std::string type_of(std::string_view function) {
  const std::string path = short_name(function);
  const size_t end = path.rfind("::");
  return end == path.npos ? "" : path.substr(0, end);
}

// "spinlock" and "rdunlock" are made of a verb and one of these. "Block" and "clock" are not.
constexpr std::string_view kVerbPrefixes[] = {"",      "spin",  "rw",    "rd",    "wr",    "r",
                                              "w",     "re",    "read",  "write", "timed", "try",
                                              "tryrd", "trywr", "mutex", "futex", "seq",   "lw"};
// What is left of a lock's routine once its fast path has been inlined: "lock_contended".
constexpr std::string_view kVerbSuffixes[] = {"shared", "slow", "contended", "acquire", "release"};

// `verb` is "lock" or "unlock".
bool is_verb(std::string_view word, std::string_view verb) {
  if (word.ends_with("slow")) word.remove_suffix(4);
  return word.ends_with(verb) &&
         std::ranges::count(kVerbPrefixes, word.substr(0, word.size() - verb.size())) > 0;
}

bool ends_with_verb(std::string_view words, std::string_view verb) {
  const std::vector<std::string_view> all = split(words, "_");
  return !all.empty() && is_verb(all.back(), verb);
}

bool only_does(std::string_view words, std::string_view verb) {
  if (has_any(words, {"_wait", "_cond", "_with_", "_without_", "_under_"})) return false;
  return ends_with_verb(words, verb) ||
         std::ranges::any_of(kVerbSuffixes, [&](std::string_view suffix) {
           return has_any(words, {"_" + std::string(verb) + "_" + std::string(suffix) + "_"});
         });
}

bool belongs_to_a_lock(std::string_view function) {
  return has_any(bare_name(function), {"mutex"}) || is_lock_type(type_of(function));
}

bool names_a_condition(std::string_view words) {
  return has_any(words, {"_cond_", "_condvar_", "_condition_variable_"});
}

// " const" also starts " construct".
void erase_word(std::string& name, std::string_view word) {
  for (size_t at = 0; (at = name.find(word, at)) != name.npos;) {
    const char after = name[at + word.size()];
    if (after == '\0' || after == ' ' || after == ':') {
      name.erase(at, word.size());
    } else {
      ++at;
    }
  }
}

}  // namespace

std::string short_name(std::string_view function) {
  // A file's name or a JIT's may have spaces, or be as odd as Python's "<lambda>".
  if (function.find_first_of("(<[") == function.npos) return std::string(function);
  if (function.starts_with('<') && !has_any(function, {">::"})) return std::string(function);
  std::string name = without_arguments(function.substr(0, function.find(" [clone ")));
  for (const std::string_view noise : {"[abi:cxx11]", "__cxx11::"}) {
    for (size_t at = 0; (at = name.find(noise)) != name.npos;) name.erase(at, noise.size());
  }
  for (const std::string_view word : {" const", " volatile", " &&", " &"}) erase_word(name, word);
  name = std::string(trim(name));
  // Rust's "Type as Trait::method".
  if (const size_t as = name.find(" as "); as != name.npos)
    return name.erase(as, name.rfind("::") - as);
  // A template function starts with its return type.
  name.erase(0, name.rfind(' ', name.find("operator")) + 1);
  if (name.starts_with("::")) name.erase(0, 2);  // after "(anonymous namespace)"
  return name.empty() ? std::string(function) : name;
}

std::string bare_name(std::string_view function) { return lower_case(without_arguments(function)); }

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool takes_a_lock(std::string_view function) {
  const std::string words = last_words(function);
  if (has_any(words, {"_lock_release_"})) return false;
  return only_does(words, "lock") ||
         (has_any(words, {"_acquire_", "_enter_"}) && !has_any(words, {"_wait", "_cond"}) &&
          belongs_to_a_lock(function));
}

bool releases_a_lock(std::string_view function) {
  const std::string words = last_words(function);
  return only_does(words, "unlock") || has_any(words, {"_lock_release_"}) ||
         (has_any(words, {"_release_", "_exit_"}) && belongs_to_a_lock(function));
}

bool wraps_a_lock(std::string_view function) {
  if (takes_a_lock(function) || releases_a_lock(function) ||
      has_any(last_words(function), {"_lock_acquire_"}))
    return true;
  const std::string type = type_of(function);
  return last_words(type).ends_with("_mutex_") || is_lock_type(type) ||
         (has_any(last_words(function), {"wait"}) &&
          names_a_condition(words_of(short_name(function))));
}

bool has_lock_verb(std::string_view function) {
  const std::string words = last_words(function);
  return std::ranges::any_of(split(words, "_"), [](std::string_view word) {
    return is_verb(word, "lock") || is_verb(word, "unlock");
  });
}

bool is_synchronization(std::string_view function) {
  const std::string words = words_of(short_name(function));
  return has_lock_verb(function) || names_a_condition(words) ||
         has_any(words, {"mutex", "futex", "rwlock", "_lock_", "_sem_", "semaphore"});
}

bool is_lock_type(std::string_view type) {
  std::string words = last_words(type);
  if (words.ends_with("_t_")) words.resize(words.size() - 2);
  return ends_with_verb(words, "lock");
}

}  // namespace contend
