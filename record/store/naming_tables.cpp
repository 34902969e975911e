#include "record/store/naming_tables.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "record/store/recording_tables.hpp"
#include "record/symbolize/naming_evidence.hpp"
#include "symbols/isa/isa.hpp"

namespace contend::store {
namespace {

constexpr auto kKeptFileColumns = [](auto& column, auto& file) {
  column("path", file.path);
  column("build_id", file.build_id);
  column("names", file.names);
  column("warning", file.warning);
};

constexpr auto kOutlineColumns = [](auto& column, auto& function) {
  column("start", function.start);
  column("end", function.end);
};

void formula_columns(auto& column, auto& formula, const std::array<const char*, 5>& names) {
  column(names[0], formula.base);
  column(names[1], formula.index);
  column(names[2], formula.scale);
  column(names[3], formula.constant);
  column(names[4], formula.mask);
}

constexpr auto kStepColumns = [](auto& column, auto& step) {
  auto& instruction = step.instruction;
  column("address", instruction.address);
  column("length", instruction.length);
  column("flow", instruction.flow);
  column("target", instruction.target);
  column("access_size", instruction.access_size);
  column("access_kind", instruction.kind);
  column("bulk", instruction.bulk);
  formula_columns(column, instruction.access_address,
                  {"access_base", "access_index", "access_scale", "access_offset", "access_mask"});
  column("written", instruction.written);
  column("operation", instruction.opcode);
  column("result", instruction.result);
  column("left_kind", instruction.left.kind);
  formula_columns(column, instruction.left.formula,
                  {"left_base", "left_index", "left_scale", "left_offset", "left_mask"});
  column("right_kind", instruction.right.kind);
  formula_columns(column, instruction.right.formula,
                  {"right_base", "right_index", "right_scale", "right_offset", "right_mask"});
  column("call_writes", step.call_writes);
  column("returns_first_argument", step.returns_first_argument);
  column("callee_file", step.callee_file);
  column("callee", step.callee);
};

constexpr auto kRouteColumns = [](auto& column, auto& route) {
  column("return_address", route.return_address);
  column("callee_file", route.callee_file);
  column("callee", route.callee);
};

constexpr auto kJumpColumns = [](auto& column, auto& jump) {
  column("frame", jump.frame);
  column("file", jump.file);
  column("address", jump.address);
};

constexpr auto kImageColumns = [](auto& column, auto& image) {
  size_t mappings = image.size();
  column("mappings", mappings);
};

constexpr auto kMappingColumns = [](auto& column, auto& mapping) {
  column("start", mapping.start);
  column("end", mapping.end);
  column("file", mapping.file);
  column("elf_address", mapping.elf_address);
};

constexpr auto kKeptSiteColumns = [](auto& column, auto& site) {
  column("image", site.image);
  column("ip", site.ip);
};

constexpr auto kExampleColumns = [](auto& column, auto& example) {
  column("address", example.address);
};

constexpr auto kWordStateColumns = [](auto& column, auto& state) {
  column("image", state.image);
  column("address", state.address);
};

constexpr auto kKeptFrameColumns = [](auto& column, auto& frame) {
  column("frame_address", frame.frame_address);
  column("in_call", frame.in_call);
};

constexpr auto kPointerColumns = [](auto& column, auto& word) {
  column("place", word.place);
  column("value", word.value);
};

void key_columns(auto& column, auto& key) {
  column("key_object", key.object);
  column("key_offset", key.offset);
  column("key_device", key.device);
  column("key_shared", key.shared);
}

constexpr auto kFutexWordColumns = [](auto& column, auto& word) {
  key_columns(column, word.counts.key);
  column("counted", word.counted);
  column("pid", word.counts.pid);
  column("verb", word.counts.first.verb);
  column("address", word.counts.first.address);
  column("ip", word.counts.first.ip);
  column("sp", word.counts.first.sp);
  tally_columns(column, word.counts.tally);
  column("max_ns", word.counts.max_ns);
  column("passed_on", word.counts.passed_on);
  column("folded_words", word.samples.folded_words);
  column("hottest_ns", word.samples.hottest_ns);
  column("last_waiter", word.samples.last_waiter);
  kNameColumns(column, word.samples.name);
};

constexpr auto kBucketColumns = [](auto& column, auto& bucket) {
  column("low_ns", bucket.low_ns);
  column("high_ns", bucket.high_ns);
  column("count", bucket.count);
};

constexpr auto kWaitSampleColumns = [](auto& column, auto& wait) {
  column("time_ns", wait.time_ns);
  column("wait_ns", wait.wait_ns);
  column("weight_ns", wait.weight_ns);
  column("stack", wait.stack);
  column("kind", wait.call.kind);
  column("by_layout", wait.call.by_layout);
  column("per_thread_word", wait.call.per_thread_word);
  column("value_class", wait.call.value);
  column("verb", wait.call.verb);
  column("open", wait.open);
  column("timed_out", wait.timed_out);
  column("samples", wait.samples);
};

constexpr auto kOpenSampleColumns = [](auto& column, auto& open) {
  key_columns(column, open.sample.key);
  column("pid", open.sample.pid);
  column("tid", open.sample.tid);
  column("verb", open.sample.call.verb);
  column("address", open.sample.call.address);
  column("wait_ns", open.sample.wait_ns);
  column("stack", open.stack);
};

// The children of all the parents, in the order of their table, to be parents in their turn.
auto all_children(auto& parents, auto member) {
  std::vector<decltype(&std::invoke(member, parents.front()).front())> all;
  for (auto& parent : parents) {
    for (auto& child : std::invoke(member, parent)) all.push_back(&child);
  }
  return all;
}

void code_tables(const auto& file, auto& code) {
  file.rows("kept_files", code.files, kKeptFileColumns);
  file.children("kept_functions", "file", code.files, &KeptFile::functions, kOutlineColumns);
  auto functions = all_children(code.files, &KeptFile::functions);
  file.children("kept_steps", "function", functions, &FunctionOutline::steps, kStepColumns);
  file.children("kept_routes", "file", code.files, &KeptFile::routes, kRouteColumns);
  auto routes = all_children(code.files, &KeptFile::routes);
  file.children("kept_jumps", "route", routes, &KeptRoute::jumps, kJumpColumns);
  file.rows("kept_images", code.images, kImageColumns);
  file.children("kept_mappings", "image", code.images, std::identity(), kMappingColumns);
}

void word_tables(const auto& file, auto& waits) {
  const auto of_word = [&](const char* table, auto member, const auto& columns) {
    file.children(table, "word", waits.words, member, columns);
  };
  file.rows("kept_words", waits.words, kFutexWordColumns);
  // clang-format off
  of_word("kept_word_types", [](auto& word) -> auto& { return word.samples.name.field_types; },
          kValueColumn);
  of_word("kept_word_declarations",
          [](auto& word) -> auto& { return word.samples.name.declarations; }, kDeclarationColumns);
  of_word("kept_word_processes", [](auto& word) -> auto& { return word.samples.processes; },
          kProcessColumns);
  of_word("kept_buckets", [](auto& word) -> auto& { return word.counts.histogram; },
          kBucketColumns);
  of_word("kept_waits", [](auto& word) -> auto& { return word.samples.waits; }, kWaitSampleColumns);
  of_word("kept_releases", [](auto& word) -> auto& { return word.samples.releases; },
          kWaitSampleColumns);
  // clang-format on
  of_word("kept_stand_ins", &KeptFutexWord::stand_in, kWaitSampleColumns);
  of_word("kept_word_states", &KeptFutexWord::states, kWordStateColumns);
  file.rows("kept_open_waits", waits.open, kOpenSampleColumns);
}

// Those of the sites' examples, then those of the words' states.
auto all_pointers(auto& evidence) {
  const auto examples = all_children(evidence.sites, &KeptSite::examples);
  std::vector<decltype(&examples.front()->pointers)> all;
  all.reserve(examples.size());
  for (auto* example : examples) all.push_back(&example->pointers);
  for (auto* state : all_children(evidence.waits.words, &KeptFutexWord::states))
    all.push_back(&state->pointers);
  return all;
}

void naming_tables(const auto& file, auto& evidence) {
  code_tables(file, evidence.code);
  file.rows("kept_stack_tops", evidence.stack_tops, kValueColumn);
  file.rows("kept_sites", evidence.sites, kKeptSiteColumns);
  file.children("kept_examples", "site", evidence.sites, &KeptSite::examples, kExampleColumns);
  word_tables(file, evidence.waits);
  auto states = all_pointers(evidence);
  file.children("kept_frames", "state", states, &KeptPointers::frames, kKeptFrameColumns);
  auto frames = all_children(states, &KeptPointers::frames);
  file.children("kept_registers", "frame", frames, &KeptFrame::registers, kPointerColumns);
  file.children("kept_slots", "state", states, &KeptPointers::on_stack, kPointerColumns);
  file.children("kept_fields", "state", states, &KeptPointers::in_objects, kPointerColumns);
}

bool is_sound(const FunctionOutline& function) {
  uint64_t next = function.start;
  for (const OutlineStep& step : function.steps) {
    const Instruction& each = step.instruction;
    if (each.address != next || each.end() <= next || each.written >> isa::kGeneralRegisters != 0)
      return false;
    for (const Formula& formula : {each.access_address, each.left.formula, each.right.formula}) {
      if (std::max(formula.base, formula.index) >= isa::kGeneralRegisters) return false;
    }
    next = each.end();
  }
  return true;
}

void check_naming(const NamingEvidence& evidence, const StackTable& wait_stacks,
                  const Database& database) {
  const auto check = [&](bool holds, const char* otherwise) {
    if (!holds) throw database.damaged(otherwise);
  };
  for (const KeptFile& file : evidence.code.files) {
    check(file.build_id.find_first_not_of("0123456789abcdef") == std::string::npos,
          "a build id is not in hex");
    check(std::ranges::all_of(file.functions, is_sound), "an outline is impossible");
  }
  std::set<FutexKey> keys;
  std::set<FutexKey> waited_for;
  for (const KeptFutexWord& word : evidence.waits.words) {
    check(keys.insert(word.counts.key).second, "a word is there twice");
    if (!word.samples.waits.empty()) waited_for.insert(word.counts.key);
    for (const auto* samples : {&word.samples.waits, &word.samples.releases, &word.stand_in}) {
      for (const locks::WaitSample& each : *samples)
        check(wait_stacks.has(each.stack), "a wait has no stack");
    }
    for (const KeptWordState& state : word.states)
      check(evidence.code.images.has(state.image), "a word has no process");
  }
  for (const locks::OpenSample& open : evidence.waits.open) {
    check(wait_stacks.has(open.stack) && waited_for.contains(open.sample.key),
          "an open wait has no stack or no word");
  }
}

}  // namespace

void write_naming_tables(const Database& database, const NamingEvidence& evidence) {
  naming_tables(Writer(database), evidence);
}

void read_naming_tables(const Database& database, Recording& recording) {
  if (database.integer("SELECT count(*) FROM sqlite_master WHERE name = 'kept_files'") == 0) return;
  recording.naming = std::make_shared<NamingEvidence>();
  naming_tables(Reader(database), *recording.naming);
  check_naming(*recording.naming, recording.locks.stacks, database);
}

}  // namespace contend::store
