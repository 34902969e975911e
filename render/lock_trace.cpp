#include "render/lock_trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "render/numbers.hpp"

namespace contend {
namespace {

namespace hotspot = sim::hotspot;

constexpr size_t kLockRecordsShown = 10;

std::string lock_line(std::string_view label, std::string_view text) {
  return wrap(text, fmt::format("     {:<9}", label));
}

Colour lock_state_colour(hotspot::LockState state) {
  switch (state) {
    case hotspot::LockState::Biasable:
    case hotspot::LockState::Biased: return Colour::Cyan;
    case hotspot::LockState::Unlocked: return Colour::Green;
    case hotspot::LockState::Thin: return Colour::Yellow;
    case hotspot::LockState::Inflated: break;
  }
  return Colour::Red;
}

std::string mark_word_lines(const hotspot::ObjectView& view) {
  std::vector<std::string> bits;
  std::vector<std::string> values;
  for (const hotspot::BitField& field : view.fields) {
    bits.push_back(fmt::format("{:0{}b}", field.value, field.width));
    if (field.name != "unused") values.push_back(field.name + " " + field.meaning);
  }
  return lock_line("word",
                   fmt::format("{:#018x} = {}", view.object.mark.bits(), fmt::join(values, ", "))) +
         lock_line("bits", fmt::to_string(fmt::join(bits, " ")));
}

std::string java_monitor_line(const hotspot::JavaObject& object) {
  const hotspot::Monitor& monitor = *object.monitor;
  std::string text = object.holder ? fmt::format("owner {}", *object.holder) : "no owner";
  if (monitor.anonymous_owner) text += " (anonymous: only its lock stack says so)";
  if (monitor.recursions > 0) text += fmt::format(", recursions {}", monitor.recursions);
  if (const auto queue = monitor.wake_order(); !queue.empty()) {
    text += fmt::format(", queue {}", fmt::join(queue, " "));
  }
  if (!monitor.wait_set.empty())
    text += fmt::format(", wait set {}", fmt::join(monitor.wait_set, " "));
  return lock_line("monitor", text + fmt::format(", header {:#x}", monitor.header.bits()));
}

std::string lock_record_text(const hotspot::LockRecord& record) {
  const std::string text = fmt::format("record {:#x}: object {}, ", record.address, record.object);
  switch (record.kind) {
    case hotspot::LockRecord::Kind::Biased: return text + "entered through the bias";
    case hotspot::LockRecord::Kind::Displaced:
      return text + fmt::format("displaced header {:#x}", record.displaced.bits());
    case hotspot::LockRecord::Kind::Recursive: return text + "null header (a re-entry)";
    case hotspot::LockRecord::Kind::LockStack: return text + "on the lock stack";
    case hotspot::LockRecord::Kind::Monitor: break;
  }
  return text + "counted by the monitor";
}

std::string java_thread_lines(hotspot::ThreadName name, const hotspot::JavaThread& thread) {
  std::vector<std::string> facts;
  if (thread.is_stalled()) {
    facts.push_back(fmt::format("{} on object {}", to_string(thread.status), thread.stalled_on));
  }
  if (!thread.lock_stack.empty()) {
    facts.push_back(fmt::format("lock stack [{}], {} of {} slots",
                                fmt::join(thread.lock_stack, " "), thread.lock_stack.size(),
                                hotspot::kLockStackSlots));
  }
  std::vector<hotspot::LockRecord> records = thread.records;
  std::erase_if(records, [](const auto& record) {
    return record.kind == hotspot::LockRecord::Kind::LockStack;
  });
  const size_t hidden = records.size() - std::min(records.size(), kLockRecordsShown);
  if (hidden > 0) facts.push_back(format_count(hidden, "older record") + ", then");
  for (size_t i = hidden; i < records.size(); ++i) facts.push_back(lock_record_text(records[i]));
  std::string text;
  for (const std::string& fact : facts) {
    text += lock_line(text.empty() ? fmt::format("thread {}", name) : "", fact);
  }
  return text;
}

std::string java_class_line(const hotspot::StepView& view) {
  const std::string count = format_count(view.revocations, "revocation");
  return lock_line("class", view.prototype.has_bias_pattern()
                                ? fmt::format("epoch {}, {}", view.prototype.epoch(), count)
                                : "biasing is off after " + count);
}

std::string lock_step_text(const hotspot::StepView& view, const Palette& palette) {
  const std::string head = fmt::format("{:>3}  {}  ->  ", view.step.position, view.step.text);
  std::string text = "\n" + palette(Colour::Bold, wrap(shorten(view.state, 70), head));
  if (view.objects.empty()) text += lock_line("why", view.reason);
  for (const hotspot::ObjectRun& run : view.runs) {
    const hotspot::ObjectView& object = view.objects[run.index];
    if (view.objects.size() > 1 || !object.named) {
      text += fmt::format("   {}: {}{}\n", to_string(run),
                          palette(lock_state_colour(object.object.mark.state()), object.state),
                          run.first == run.last ? "" : " (the first is shown)");
    }
    text += lock_line("why", object.reason) + mark_word_lines(object);
    if (object.object.monitor) text += java_monitor_line(object.object);
  }
  for (const auto& [name, thread] : view.threads) text += java_thread_lines(name, thread);
  return view.revocations > 0 ? text + java_class_line(view) : text;
}

}  // namespace

std::string render_lock_trace(const hotspot::LockTrace& trace, const Palette& palette) {
  std::string text =
      fmt::format("HotSpot {}{}{}, simulated. Addresses and hashes are made up.\n",
                  trace.options.jdk, trace.options.biased ? " with biased locking" : "",
                  trace.options.compact_headers ? " with compact headers" : "");
  for (const hotspot::StepView& view : trace.steps) text += lock_step_text(view, palette);
  return text;
}

}  // namespace contend
