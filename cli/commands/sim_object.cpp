// `contend sim object`: lays out a Java object or array as HotSpot would.
#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "render/object_layout.hpp"

namespace contend::cli {
namespace {

constexpr const char* kObjectExamples = R"(Examples:
  contend sim object Object
  contend sim object 'volatile long head' 'volatile long tail' 'Object[] items'
  contend sim object 'class A { byte b; }' 'class B extends A { @Contended long hot; int cold; }'
  contend sim object --class Node Queue.java
  contend sim object --jdk 25 --compact-headers 'int[16]')";

class SimObjectCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("java", words_, "Fields, classes or .java files; or one array, as 'long[16]'")
        .value_name("JAVA")
        .required();
    arguments.option("--class", class_name_, "Which class (default: the first file's, or the last)")
        .value_name("NAME");
    arguments.option("--jdk", jdk_, "Whose layout to follow").choices({"17", "25"}).show_default();
    arguments.flag("--no-compressed-class-pointers", wide_class_pointers_,
                   "An 8-byte class pointer");
    arguments.flag("--no-compressed-oops", wide_references_,
                   "8-byte references, as in heaps over 32 GB");
    arguments.flag("--compact-headers", compact_headers_, "An 8-byte header (JDK 25)");
    arguments.option("--alignment", alignment_, "As -XX:ObjectAlignmentInBytes")
        .choices({"8", "16", "32", "64", "128", "256"})
        .show_default();
    arguments.option("--line", line_bytes_, "Bytes in a cache line")
        .choices({"64", "128", "256"})
        .show_default();
    arguments.flag("--json", json_, "Print JSON");
    arguments.footer(kObjectExamples);
  }

  int run() override {
    const sim::hotspot::LayoutOptions options{
        .jvm = {.jdk = std::stoi(jdk_), .compact_headers = compact_headers_},
        .compressed_class_pointers = !wide_class_pointers_,
        .compressed_oops = !wide_references_,
        .alignment = std::stoi(alignment_),
        .line_bytes = std::stoi(line_bytes_)};
    const auto array =
        words_.size() == 1 ? sim::hotspot::parse_java_array(words_[0]) : std::nullopt;
    const auto layout = array ? lay_out(*array, options) : lay_out(read_lineage(), options);
    if (json_) {
      print_json(object_layout_json(layout));
    } else {
      print_result(render_object_layout(layout, Palette(stdout)));
    }
    return kDone;
  }

 private:
  std::vector<sim::hotspot::JavaClass> read_lineage() const {
    if (words_.size() == 1 && (words_[0] == "Object" || words_[0] == "new Object()")) {
      return {{.name = "Object"}};
    }
    std::vector<sim::hotspot::JavaClass> classes;
    std::string wanted = class_name_;
    std::string declarations;
    for (const std::string& word : words_) {
      if (!lower_case(word).ends_with(".java")) {
        declarations += (declarations.empty() ? "" : "\n;") + word;
        continue;
      }
      for (auto& declared : sim::hotspot::parse_java_classes(read_text_file(word), word)) {
        if (wanted.empty() && declared.name == std::filesystem::path(word).stem())
          wanted = declared.name;
        classes.push_back(std::move(declared));
      }
    }
    for (auto& declared : sim::hotspot::parse_java_classes(declarations, "the declarations")) {
      classes.push_back(std::move(declared));
    }
    return lineage_of(classes, wanted);
  }

  std::vector<std::string> words_;
  std::string class_name_;
  std::string jdk_ = "17";
  std::string alignment_ = "8";
  std::string line_bytes_ = "64";
  bool wide_class_pointers_ = false;
  bool wide_references_ = false;
  bool compact_headers_ = false;
  bool json_ = false;
};

const Registered<SimObjectCommand> kSimObject(
    "sim object", Topic::Learning, "Lay out a Java object, and see what can share a line");

}  // namespace
}  // namespace contend::cli
