#include "sim/hotspot/scenario.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>

#include "base/text.hpp"

namespace contend::sim::hotspot {
namespace {

constexpr ObjectId kHighestObject = 9999;
constexpr size_t kMostSteps = 10'000;
constexpr size_t kMostOperations = 30'000;

constexpr std::pair<std::string_view, Op> kOpNames[] = {
    {"enter", Op::Enter},       {"exit", Op::Exit},
    {"sync", Op::Sync},         {"hash", Op::Hash},
    {"userhash", Op::UserHash}, {"holds", Op::Holds},
    {"wait", Op::Wait},         {"timedwait", Op::TimedWait},
    {"notify", Op::Notify},     {"notifyall", Op::NotifyAll},
    {"die", Op::Die},           {"new", Op::New},
    {"peek", Op::Peek},         {"gc", Op::Gc},
    {"deflate", Op::Deflate},   {"sleep", Op::Sleep},
};

std::string known_ops(bool of_vm) {
  std::vector<std::string_view> names;
  for (const auto& [name, op] : kOpNames) {
    if (is_vm_op(op) == of_vm) names.push_back(op == Op::Sleep ? "sleepSECONDS" : name);
  }
  return fmt::format("{} can do: {}.", of_vm ? "VM" : "A thread", fmt::join(names, ", "));
}

void parse_actor(std::string_view actor, Step& step) {
  if (actor == "vm") return;
  if (actor.size() != 1 || actor[0] < 'a' || actor[0] > 'z') {
    throw step.illegal("there is no such actor", "An actor is VM or a thread, A to Z.");
  }
  step.thread = ThreadName(actor[0] - 'a' + 'A');
}

void parse_op(std::string_view name, Step& step) {
  if (constexpr std::string_view kSleep = "sleep"; name.starts_with(kSleep)) {
    const auto seconds = parse_integer<uint32_t>(name.substr(kSleep.size()));
    if (!seconds) throw step.illegal("sleep needs whole seconds", "Write it as in VM:sleep26.");
    step.sleep_ms = uint64_t{*seconds} * 1000;
    name = kSleep;
  }
  const bool by_vm = step.thread == 0;
  const auto* known = std::ranges::find(kOpNames, name, &std::pair<std::string_view, Op>::first);
  if (known == std::end(kOpNames))
    throw step.illegal("there is no such operation", known_ops(by_vm));
  step.op = known->second;
  if (is_vm_op(step.op) != by_vm) {
    throw step.illegal(fmt::format("only {} can do {}", by_vm ? "a thread" : "VM", name),
                       known_ops(by_vm));
  }
}

void parse_objects(std::string_view range, Step& step) {
  const size_t dash = range.find('-');
  const auto first = parse_integer<uint32_t>(range.substr(0, dash));
  const auto last = dash == range.npos ? first : parse_integer<uint32_t>(range.substr(dash + 1));
  if (!first || !last || *first > *last || *last > kHighestObject) {
    throw step.illegal("what follows @ is not an object or a range",
                       fmt::format("Write @3, or @1-20 with the lower first. Objects go up to {}.",
                                   kHighestObject));
  }
  step.names_object = true;
  step.first = ObjectId(*first);
  step.last = ObjectId(*last);
}

Step parse_step(std::string_view text, int position) {
  Step step{.text = std::string(text), .position = position};
  const std::string lowered = lower_case(text);
  const size_t colon = lowered.find(':');
  if (colon == lowered.npos) {
    throw step.illegal("it has no colon",
                       "A step is ACTOR:OP[@N[-M]], as in VM:new or A:sync@1-20.");
  }
  parse_actor(lowered.substr(0, colon), step);
  const std::string_view rest = std::string_view(lowered).substr(colon + 1);
  const size_t at = rest.find('@');
  parse_op(rest.substr(0, at), step);
  if (at != rest.npos) parse_objects(rest.substr(at + 1), step);
  return step;
}

}  // namespace

Error Step::illegal(const std::string& cause, const std::string& remedy) const {
  return Error::usage(fmt::format("step {} ({}) is illegal", position, text), cause, remedy);
}

std::vector<Step> parse_scenario(const std::vector<std::string>& words) {
  std::vector<Step> steps;
  size_t operations = 0;
  for (const std::string& word : words) {
    for (std::string_view text : split(word)) {
      const Step& step = steps.emplace_back(parse_step(text, int(steps.size()) + 1));
      operations += step.last - step.first + 1;
      if (steps.size() > kMostSteps || operations > kMostOperations) {
        throw step.illegal("the scenario is too long",
                           fmt::format("Keep it to {} steps, and {} objects over all their ranges.",
                                       kMostSteps, kMostOperations));
      }
    }
  }
  if (steps.empty()) {
    throw Error::usage("cannot play the scenario", "it has no steps",
                       "Try: VM:new A:enter B:enter");
  }
  return steps;
}

}  // namespace contend::sim::hotspot
