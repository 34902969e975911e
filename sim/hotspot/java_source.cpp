#include "sim/hotspot/java_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "base/text.hpp"
#include "sim/scanner.hpp"

namespace contend::sim::hotspot {
namespace {

constexpr int kDeepestClass = 100;     // by nesting and by inheritance
constexpr size_t kMostFields = 65535;  // the class file format's limit

std::string_view simple_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

// A slip such as "bool" would otherwise pass for a class, and get a reference's size.
bool is_misspelt_primitive(std::string_view type) {
  const auto is_lower = [](unsigned char letter) { return std::islower(letter) != 0; };
  return std::ranges::all_of(type, is_lower) && !primitive_bytes(type);
}

struct Modifiers {
  bool is_static = false;
  bool is_volatile = false;
  std::optional<std::string> contended_group;
};

class DeclarationReader {
 public:
  DeclarationReader(std::string_view source, const std::string& origin)
      : scanner_(source, origin, Language::Java) {
    // That a file is not text, or leaves a comment open, explains any error that comes before.
    for (Scanner ahead = scanner_; !ahead.peek().is_end();) ahead.next();
  }

  std::vector<JavaClass> read() {
    JavaClass loose;
    while (!scanner_.peek().is_end()) read_member(loose, 0);
    loose.name = "Example";
    if (!loose.fields.empty()) finish(std::move(loose));
    return std::move(classes_);
  }

 private:
  std::string_view peek() const { return scanner_.peek().text; }
  Error error(const std::string& cause) const {
    return scanner_.error(scanner_.peek().position, cause);
  }

  std::string_view take() {
    if (scanner_.peek().is_end()) throw error("the text ends in the middle of a declaration");
    return scanner_.next().text;
  }

  // From an opening bracket to just past its partner. Returns what was there, without spaces.
  std::string take_bracketed() {
    constexpr std::string_view kBrackets = "(){}[]<>";
    const Token open = scanner_.next();
    const std::string_view close = kBrackets.substr(kBrackets.find(open.text) + 1, 1);
    std::string text(open.text);
    for (int depth = 1; depth > 0;) {
      if (scanner_.peek().is_end())
        throw scanner_.error(open.position, fmt::format("'{}' is never closed", open.text));
      const std::string_view token = take();
      depth += int(token == open.text) - int(token == close);
      text += token == "extends" || token == "super" ? fmt::format(" {} ", token) : token;
    }
    return text;
  }

  std::string read_type(std::string_view what) {
    std::string type;
    do {
      if (!type.empty()) type += '.';
      type += scanner_.expect_word(what).text;
      if (peek() == "<") type += take_bracketed();
    } while (scanner_.peek_second().text != "." && scanner_.accept("."));
    return type + read_dimensions();
  }

  std::string read_dimensions() {
    std::string dimensions;
    while (peek() == "[" && scanner_.peek_second().text == "]") dimensions += take_bracketed();
    return dimensions;
  }

  void read_annotation(Modifiers& modifiers) {
    const bool contended = simple_name(read_type("an annotation's name")) == "Contended";
    const std::string arguments = peek() == "(" ? take_bracketed() : "";
    if (!contended) return;
    const size_t quote = arguments.find('"');
    if (quote != arguments.npos) {
      modifiers.contended_group = arguments.substr(quote + 1, arguments.rfind('"') - quote - 1);
    } else {
      modifiers.contended_group = arguments.size() > 2 ? arguments : "";  // a constant's name
    }
  }

  Modifiers read_modifiers() {
    static const std::set<std::string_view> kIgnored = {
        "public", "protected", "private",      "final",  "transient", "abstract",
        "native", "strictfp",  "synchronized", "sealed", "default"};
    for (Modifiers modifiers;;) {
      if (scanner_.accept("@")) {
        if (peek() != "interface") read_annotation(modifiers);
      } else if (scanner_.accept("static")) {
        modifiers.is_static = true;
      } else if (scanner_.accept("volatile")) {
        modifiers.is_volatile = true;
      } else if (scanner_.peek_second().text == "-" && scanner_.accept("non")) {
        scanner_.expect("-");
      } else if (kIgnored.contains(peek())) {
        take();
      } else {
        return modifiers;
      }
    }
  }

  // To the end of a body, or to a semicolon where there is none.
  void skip_declaration() {
    while (peek() != "{") {
      if (scanner_.accept(";")) return;
      if (peek() == "(") {
        take_bracketed();
      } else {
        take();
      }
    }
    take_bracketed();
  }

  // Types are read as such, so that the commas between their arguments do not end the initialiser.
  void skip_initialiser() {
    while (!scanner_.peek().is_end() && peek() != "," && peek() != ";") {
      const std::string_view next = peek();
      if (next == "(" || next == "{" || next == "[") {
        take_bracketed();
        continue;
      }
      take();
      if (next == "." && peek() == "<") take_bracketed();
      if (next == "new" || next == "instanceof") skip_type_arguments();
    }
  }

  void skip_type_arguments() {
    Scanner ahead = scanner_;
    do {
      ahead.next();
    } while (ahead.accept("."));
    if (ahead.accept("<")) read_type("a type");
  }

  void read_member(JavaClass& owner, int depth) {
    if (scanner_.accept(";")) return;
    const Modifiers modifiers = read_modifiers();
    const std::string_view first = peek();
    if (first == "class" || first == "record") return read_class(owner, modifiers, depth + 1);
    if (first == "package" || first == "import" || first == "interface" || first == "enum" ||
        first == "{" || first == "<") {
      return skip_declaration();
    }
    const std::string type = read_type("a field's type");
    const bool is_constructor = peek() == "(" || peek() == "{";
    if (is_constructor || scanner_.peek_second().text == "(") return skip_declaration();
    do {
      read_field(owner, type, modifiers);
      if (scanner_.accept("=")) skip_initialiser();
    } while (scanner_.accept(","));
    if (!scanner_.peek().is_end() && peek() != "}") scanner_.expect(";");
  }

  void read_field(JavaClass& owner, const std::string& type, const Modifiers& modifiers) {
    if (primitive_bytes(peek())) throw scanner_.expected("a field's name, or ';',");
    if (is_misspelt_primitive(type)) throw error(type + " is not a Java type");
    const std::string name(scanner_.expect_word("a field's name").text);
    JavaField field{type + read_dimensions(), name, modifiers.is_volatile,
                    modifiers.contended_group};
    if (!modifiers.is_static) owner.fields.push_back(std::move(field));
  }

  void read_record_components(JavaClass& record) {
    scanner_.expect("(");
    while (!scanner_.accept(")")) {
      const Modifiers modifiers = read_modifiers();
      std::string type = read_type("a component's type");
      if (peek() == ".") type += "[]";
      while (scanner_.accept(".")) {
      }
      read_field(record, type, modifiers);
      scanner_.accept(",");
    }
  }

  void read_class(const JavaClass& outer, const Modifiers& modifiers, int depth) {
    if (depth > kDeepestClass) throw error("classes are nested too deeply");
    const bool is_record = take() == "record";
    JavaClass declared{.name = outer.name.empty() ? "" : outer.name + ".",
                       .contended = modifiers.contended_group.has_value()};
    declared.name += scanner_.expect_word("a class's name").text;
    if (peek() == "<") take_bracketed();
    if (is_record) read_record_components(declared);
    if (scanner_.accept("extends")) {
      const std::string parent = read_type("a class's name");
      declared.parent = parent.substr(0, parent.find('<'));
      if (simple_name(declared.parent) == "Object") declared.parent.clear();
    }
    while (!scanner_.accept("{")) take();
    while (!scanner_.accept("}")) read_member(declared, depth);
    if (!outer.name.empty() && !modifiers.is_static && !is_record) {
      declared.fields.push_back({outer.name, "this$0"});
    }
    finish(std::move(declared));
  }

  void finish(JavaClass declared) {
    if (declared.fields.size() > kMostFields) {
      throw error(fmt::format("{} has more than {} fields", declared.name, kMostFields));
    }
    std::set<std::string_view> names;
    for (const JavaField& field : declared.fields) {
      if (names.insert(field.name).second) continue;
      throw error(fmt::format("{} has two fields named {}", declared.name, field.name));
    }
    classes_.push_back(std::move(declared));
  }

  Scanner scanner_;
  std::vector<JavaClass> classes_;
};

// Looks in the scope, then outwards, and then for the one class anywhere with that simple name.
const JavaClass* find_class(const std::vector<JavaClass>& classes, std::string scope,
                            const std::string& name) {
  for (;;) {
    const std::string full_name = scope.empty() ? name : fmt::format("{}.{}", scope, name);
    const auto found = std::ranges::find(classes, full_name, &JavaClass::name);
    if (found != classes.end()) return &*found;
    if (scope.empty()) break;
    scope.resize(scope.find('.') == scope.npos ? 0 : scope.rfind('.'));
  }
  const auto matches = [&](const JavaClass& other) {
    return simple_name(other.name) == simple_name(name);
  };
  return std::ranges::count_if(classes, matches) == 1 ? &*std::ranges::find_if(classes, matches)
                                                      : nullptr;
}

}  // namespace

std::optional<int> primitive_bytes(std::string_view type) {
  static const std::map<std::string_view, int> kBytes = {{"boolean", 1}, {"byte", 1},  {"char", 2},
                                                         {"short", 2},   {"int", 4},   {"float", 4},
                                                         {"long", 8},    {"double", 8}};
  const auto found = kBytes.find(type);
  return found == kBytes.end() ? std::nullopt : std::optional(found->second);
}

std::vector<JavaClass> parse_java_classes(std::string_view source, const std::string& origin) {
  return DeclarationReader(source, origin).read();
}

std::vector<JavaClass> lineage_of(const std::vector<JavaClass>& classes, const std::string& name) {
  if (classes.empty()) {
    throw Error::usage("cannot lay out an object", "no class and no instance field is declared",
                       "Try: 'volatile long head' 'volatile long tail'");
  }
  const JavaClass* leaf = name.empty() ? &classes.back() : find_class(classes, "", name);
  if (leaf == nullptr) {
    std::vector<std::string_view> names(classes.size());
    std::ranges::transform(classes, names.begin(), &JavaClass::name);
    throw Error::usage("cannot lay out " + name, "that does not name one of the classes",
                       fmt::format("Choose from: {}.", fmt::join(names, ", ")));
  }
  std::vector<JavaClass> lineage = {*leaf};
  while (!lineage.back().parent.empty()) {
    const JavaClass& child = lineage.back();
    const JavaClass* parent = find_class(classes, child.name, child.parent);
    if (parent == nullptr) {
      throw Error::usage(
          "cannot lay out " + leaf->name,
          fmt::format("{} extends {}, whose fields are unknown", child.name, child.parent),
          fmt::format("Add its source file, or declare it: 'class {} {{ ... }}'.",
                      simple_name(child.parent)));
    }
    if (lineage.size() > kDeepestClass) {
      throw Error::usage(
          "cannot lay out " + leaf->name,
          fmt::format("it inherits from itself, or from over {} classes", kDeepestClass),
          "Check the extends clauses.");
    }
    lineage.push_back(*parent);
  }
  std::ranges::reverse(lineage);
  return lineage;
}

std::optional<JavaArray> parse_java_array(std::string_view text) {
  text = trim(text);
  if (text.starts_with("new ")) text = trim(text.substr(4));
  const size_t open = text.find('[');
  const size_t close = text.find(']');
  const std::string_view element = trim(text.substr(0, open));
  if (open == text.npos || !text.ends_with(']') || close < open || split(element).size() != 1)
    return std::nullopt;
  const auto length = parse_integer<int32_t>(trim(text.substr(open + 1, close - open - 1)));
  const std::string_view inner = text.substr(close + 1);
  if (!length || *length < 0 || inner.find_first_not_of("[]") != inner.npos) {
    throw Error::usage(fmt::format("cannot lay out {}", text),
                       "it needs one length, from 0 to 2147483647",
                       "Write it as in 'long[16]' or 'int[4][]'.");
  }
  if (is_misspelt_primitive(element)) {
    throw Error::usage(fmt::format("cannot lay out {}", text),
                       fmt::format("{} is not a Java type", element),
                       "Use a primitive type, or a class such as Object.");
  }
  return JavaArray{fmt::format("{}{}", element, inner), uint64_t(*length)};
}

}  // namespace contend::sim::hotspot
