// The x86-64 form of ThreadCode.
#include <fmt/core.h>
#include <xbyak/xbyak.h>

#include <algorithm>
#include <map>

#include "kernels/litmus/thread_code.hpp"

namespace contend::kernels::litmus {

namespace model = sim::litmus;
using model::ConditionCode;
using model::Opcode;

uint64_t time_stamp() { return __builtin_ia32_rdtsc(); }

// r15 is the instance, r14 the row of results, r13 a translated address and r12 a spare value.
class ThreadCode::Generator : public Xbyak::CodeGenerator {
 public:
  Generator(const model::Machine& machine, int thread)
      : CodeGenerator(4096, Xbyak::AutoGrow),
        machine_(machine),
        program_(machine.program()),
        thread_(thread),
        source_(program_.threads[thread]),
        labels_(source_.code.size() + 1) {
    setDefaultJmpNEAR(true);
    for (int index = 0; index < std::ssize(source_.code); ++index) {
      can_give_up |= goes_back(index) || is_blocking(source_.code[index].opcode);
      for (const auto& operand : {source_.code[index].destination, source_.code[index].source}) {
        allocate(operand.reg);
        allocate(operand.index);
      }
    }
    function();
    readyRE();
  }

  size_t row_words = 0;
  bool can_give_up = false;

 private:
  static constexpr int kWaitTurns = 2000;
  // The frame, from rsp.
  static constexpr int kEnd = 0, kStride = 8, kLoopBudget = 16, kWaitBudget = 24, kFrameBytes = 32;

  static bool is_blocking(Opcode op) { return op == Opcode::Acquire || op == Opcode::Await; }
  bool goes_back(int index) const {
    return source_.code[index].opcode == Opcode::Jump && source_.code[index].target <= index;
  }

  void allocate(int reg) {
    const std::array free = {rax, rcx, rdx, rbx, rsi, rdi, rbp, r8, r9, r10, r11};
    if (reg == model::kNoRegister || physical_.contains(reg)) return;
    if (physical_.size() == free.size()) {
      throw Error(program_.file,
                  fmt::format("{} needs more than the {} registers that a native run has",
                              source_.name, free.size()),
                  "Use fewer registers, or leave out --run.");
    }
    physical_.emplace(reg, free[physical_.size()]);
  }

  void function() {
    const std::array saved = {rbx, rbp, r12, r13, r14, r15};
    for (const Xbyak::Reg64& reg : saved) push(reg);
    sub(rsp, kFrameBytes);
    mov(r15, rdi);
    mov(qword[rsp + kEnd], rsi);
    mov(qword[rsp + kStride], rdx);
    mov(r14, rcx);
    const Xbyak::Label next_instance = L();
    begin_instance();
    for (int index = 0; index < std::ssize(source_.code); ++index) {
      L(labels_[index]);
      instruction(index);
    }
    L(labels_.back());
    end_instance();
    add(r15, qword[rsp + kStride]);
    cmp(r15, qword[rsp + kEnd]);
    jb(next_instance);
    add(rsp, kFrameBytes);
    for (size_t index = saved.size(); index-- > 0;) pop(saved[index]);
    ret();
  }

  void begin_instance() {
    if (can_give_up) {
      mov(qword[rsp + kLoopBudget], machine_.options().loop_bound);
      mov(qword[rsp + kWaitBudget], kWaitTurns);
    }
    mov(r12d, 1);
    test(r12d, r12d);  // clears every flag, as in the model
    for (const auto& [reg, physical] : physical_) mov(physical, source_.initial_registers[reg]);
  }

  void end_instance() {
    for (const model::Observable& observable : program_.question.observables) {
      if (observable.thread != thread_) continue;
      const auto found = physical_.find(observable.reg);
      if (found == physical_.end()) mov(r12, source_.initial_registers[observable.reg]);
      mov(qword[r14 + 8 * row_words++], found == physical_.end() ? r12 : found->second);
    }
    if (can_give_up) {
      Xbyak::Label recorded;
      mov(qword[r14 + 8 * row_words], 0);
      jmp(recorded);
      L(give_up_);
      mov(qword[r14 + 8 * row_words++], 1);
      L(recorded);
    }
    add(r14, uint32_t(8 * row_words));
  }

  void jump_if(ConditionCode code, const Xbyak::Label& label) {
    constexpr int kShortJumpOpcode = 0x70;
    constexpr int kNearJumpBytes = 5;
    if (code != ConditionCode::Always) {
      db(kShortJumpOpcode | int(negated(code)));
      db(kNearJumpBytes);
    }
    jmp(label, T_NEAR);
  }

  // Keeps the flags, which may be the test's.
  void spend_and_jump(int budget, const Xbyak::Label& label) {
    mov(r12, qword[rsp + budget]);
    lea(r12, ptr[r12 - 1]);
    mov(qword[rsp + budget], r12);
    pushf();
    test(r12, r12);
    Xbyak::Label affordable;
    jns(affordable);
    popf();
    jmp(give_up_);
    L(affordable);
    popf();
    jmp(label);
  }

  void jump(int index) {
    const model::Instruction& jump = source_.code[index];
    if (!goes_back(index)) return jump_if(jump.condition, labels_[jump.target]);
    if (jump.condition != ConditionCode::Always)
      jump_if(negated(jump.condition), labels_[index + 1]);
    spend_and_jump(machine_.is_bounded(thread_, index) ? kLoopBudget : kWaitBudget,
                   labels_[jump.target]);
  }

  Xbyak::RegExp sum_of(const model::Operand& operand, int64_t displacement) const {
    Xbyak::RegExp sum{size_t(displacement)};
    if (operand.reg != model::kNoRegister) sum = sum + physical_.at(operand.reg);
    if (operand.index != model::kNoRegister)
      sum = sum + physical_.at(operand.index) * operand.scale;
    return sum;
  }

  // The low 16 bits of an address tell the variable and the offset. A bad address, which the
  // explorer has refused already, would get the start of the first cell.
  const uint32_t* translation_table(int size) {
    static_assert(model::kMaxCells * model::kVariableSpacing <= 0x10000 &&
                  model::kFirstAddress % 0x10000 == 0);
    std::vector<uint32_t>& table = tables_[size];
    for (auto low = uint32_t(table.size()); low < 0x10000; ++low) {
      const auto place = program_.place_of(model::kFirstAddress + low, size);
      table.push_back(place ? offset_in_instance(*place) : 0);
    }
    return table.data();
  }

  Xbyak::Address address(const model::Instruction& instruction) {
    const model::Operand& operand = *instruction.memory_operand();
    const Xbyak::AddressFrame frame(operand.size * 8);
    if (operand.has_fixed_address()) {
      return frame[r15 + offset_in_instance(program_.checked_place(operand.value, instruction))];
    }
    lea(r13, ptr[sum_of(operand, operand.value & 0xffff)]);
    movzx(r13d, r13w);
    mov(r12, reinterpret_cast<uintptr_t>(translation_table(operand.size)));
    mov(r13d, dword[r12 + r13 * 4]);
    return frame[r15 + r13];
  }

  // A register operand; a constant is put in r12.
  Xbyak::Reg in_register(const model::Operand& operand, const model::Instruction& instruction) {
    if (operand.high_byte) {
      throw error_at(program_.file, instruction.position,
                     "a native run cannot use AH, BH, CH or DH");
    }
    if (operand.is_immediate()) mov(r12, uint64_t(operand.value));
    const Xbyak::Reg64& whole = operand.is_register() ? physical_.at(operand.reg) : r12;
    return whole.changeBit(std::max(operand.size * 8, 8));
  }

  void instruction(int index) {
    const model::Instruction& each = source_.code[index];
    switch (each.opcode) {
      case Opcode::Nop: return nop();
      case Opcode::Mfence: return mfence();
      case Opcode::Sfence: return sfence();
      case Opcode::Lfence: return lfence();
      case Opcode::Jump: return jump(index);
      default: break;
    }
    const Xbyak::Address memory = each.memory_operand() != nullptr ? address(each) : ptr[r15];
    const Xbyak::Reg to_register = in_register(each.destination, each);
    const Xbyak::Reg from_register = in_register(each.source, each);
    const Xbyak::Operand& in_memory = memory;
    const Xbyak::Operand& to = each.destination.is_memory() ? in_memory : to_register;
    const Xbyak::Operand& from = each.source.is_memory() ? in_memory : from_register;
    if (is_blocking(each.opcode)) return wait(index, memory);
    if (each.non_temporal) return movnti(memory, Xbyak::Reg32e(from.getIdx(), from.getBit()));
    if (each.locked) lock();
    operation(each, to, from);
  }

  void wait(int index, const Xbyak::Address& memory) {
    const bool acquires = source_.code[index].opcode == Opcode::Acquire;
    mov(r12d, acquires ? 1 : 0);
    if (acquires) {
      xchg(memory, r12d);
    } else {
      lock();
      xadd(memory, r12d);
    }
    test(r12d, r12d);
    jump_if(acquires ? ConditionCode::Equal : ConditionCode::NotEqual, labels_[index + 1]);
    spend_and_jump(kWaitBudget, labels_[index]);
  }

  void operation(const model::Instruction& each, const Xbyak::Operand& to,
                 const Xbyak::Operand& from) {
    switch (each.opcode) {
      case Opcode::Mov: return mov(to, from);
      case Opcode::Add: return add(to, from);
      case Opcode::Adc: return adc(to, from);
      case Opcode::Sub: return sub(to, from);
      case Opcode::Sbb: return sbb(to, from);
      case Opcode::And: return and_(to, from);
      case Opcode::Or: return or_(to, from);
      case Opcode::Xor: return xor_(to, from);
      case Opcode::Cmp: return cmp(to, from);
      case Opcode::Test: return test(to, from.getReg());
      case Opcode::Inc: return inc(to);
      case Opcode::Dec: return dec(to);
      case Opcode::Neg: return neg(to);
      case Opcode::Not: return not_(to);
      case Opcode::Xchg: return xchg(to, from);
      case Opcode::Xadd: return xadd(to, from.getReg());
      case Opcode::Cmpxchg: return cmpxchg(to, from.getReg());
      case Opcode::MovZx:
        return from.isBit(32) ? mov(to.getReg().cvt32(), from) : movzx(to.getReg(), from);
      case Opcode::MovSx:
        return from.isBit(32) ? movsxd(to.getReg().cvt64(), from) : movsx(to.getReg(), from);
      case Opcode::Lea:
        mov(r12, uint64_t(each.source.value));
        if (!each.source.has_fixed_address()) lea(r13, ptr[sum_of(each.source, 0)]);
        return lea(to.getReg(), each.source.has_fixed_address() ? ptr[r12] : ptr[r12 + r13]);
      case Opcode::Set:
      case Opcode::Cmov: return select(each, to, from);
      default:
        return each.source.is_immediate() ? shift(each.opcode, to, int(each.source.value & 63))
                                          : shift(each.opcode, to, cl);
    }
  }

  void shift(Opcode opcode, const Xbyak::Operand& to, const auto& count) {
    opcode == Opcode::Shl   ? shl(to, count)
    : opcode == Opcode::Shr ? shr(to, count)
                            : sar(to, count);
  }

  // SETcc and CMOVcc, with the same accesses to memory as the real ones.
  void select(const model::Instruction& each, const Xbyak::Operand& to,
              const Xbyak::Operand& from) {
    const Xbyak::Reg chosen = r12.changeBit(int(to.getBit()));
    const bool sets = each.opcode == Opcode::Set;
    Xbyak::Label decided;
    sets ? mov(chosen, 1) : mov(chosen, from);
    jump_if(each.condition, decided);
    sets ? mov(chosen, 0) : mov(chosen, to);
    L(decided);
    mov(to, chosen);
  }

  const model::Machine& machine_;
  const model::Program& program_;
  int thread_;
  const model::Thread& source_;
  std::vector<Xbyak::Label> labels_;
  Xbyak::Label give_up_;
  std::map<int, Xbyak::Reg64> physical_ = {{model::kAccumulator, rax},
                                           {model::kCountRegister, rcx}};
  std::map<int, std::vector<uint32_t>> tables_;  // by the size of the access
};

ThreadCode::ThreadCode(const model::Machine& machine, int thread) try
    : generator_(std::make_unique<Generator>(machine, thread)) {
} catch (const Xbyak::Error& error) {
  throw Error(machine.program().file, fmt::format("cannot make machine code: {}", error.what()),
              "A native run needs executable memory, which a security policy may refuse.");
}

ThreadCode::ThreadCode(ThreadCode&&) noexcept = default;
ThreadCode::~ThreadCode() = default;

size_t ThreadCode::row_words() const { return generator_->row_words; }
bool ThreadCode::can_give_up() const { return generator_->can_give_up; }

void ThreadCode::run(uint64_t* first, uint64_t* end, size_t stride_bytes, uint64_t* rows) const {
  generator_->getCode<void (*)(uint64_t*, uint64_t*, size_t, uint64_t*)>()(first, end, stride_bytes,
                                                                           rows);
}

}  // namespace contend::kernels::litmus
