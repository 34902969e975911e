#include "tests/sim/litmus/outcomes.hpp"

namespace contend::sim::litmus {
namespace {

TEST(HerdParser, ReadsBothSyntaxes) {
  EXPECT_THAT(states_of("X86 a\n{ y=7 }\nP0;\nMOV EAX,[y];\nADD EAX,$2;\nMOV dword ptr [x],EAX;\n"
                        "exists (0:EAX=9 /\\ x=9)"),
              ElementsAre("0:EAX=9; [x]=9;"));
  EXPECT_THAT(
      states_of("X86_64 a\n{ y=7 }\nP0;\nmovl y(%rip),%eax;\naddl $2,%eax;\nmovl %eax,(x);\n"
                "exists (0:eax=9 /\\ [x]=9)"),
      ElementsAre("0:rax=9; [x]=9;"));
}

TEST(HerdParser, SkipsWhatGeneratorsAndOldToolsLeave) {
  EXPECT_THAT(states_of("(* a (* nested *) comment *)\r\nx86 old/name (Alias) \"two\nlines {\"\r\n"
                        "Prefetch=0:x=F,{odd\r\nRelax=\r\n{P0:ebx = 3; x = 0};\r\n\r\n"
                        "\tP0\t|P1|P2;\r\nLOCK; add\u00a0[x], EBX||nop;\r\n"
                        "final (P0:EBX = 3 /\\ x = 3);\r\nwith\ntso: ~exists;\ndefault: exists;\n"
                        "<<\nshow 0\n>>\n"),
              ElementsAre("0:EBX=3; [x]=3;"));
}

TEST(HerdParser, HasTypesArraysAndPointers) {
  EXPECT_THAT(
      states_of("X86_64 a\n{ int16_t t[3]={1,-2,3}; uint8_t b=255; int *p=&z; uint64_t 0:rdx;"
                "0:rsi=t; 0:rdi=2; }\nP0;\nmovswq -2(%rsi,%rdi,2),%rax;\nmovq (p),%rbx;\n"
                "movl $5,(%rbx);\nmovq %rax,%rdx;\nincw 4(t);\n"
                "locations [0:rax; 0:rdx; t; b; z; p;]\nforall (0:rbx=z /\\ t[2]=4)"),
      ElementsAre("0:rax=-2; 0:rbx=z; 0:rdx=18446744073709551614; [b]=255; [p]=z; t[2]=4; "
                  "t={1,-2,4}; [z]=5;"));
}

TEST(HerdParser, HasSubRegisters) {
  EXPECT_THAT(states_of("X86_64 a\n{ uint64_t 0:rax=0x1122334455667788; 0:rbx=-1 }\nP0;\n"
                        "movb $1,%ah;\nmovl $2,%ebx;\nmovb %ah,1(x);\nlocations [0:rax; 0:rbx; x]"),
              ElementsAre("0:rax=" + std::to_string(0x1122334455660188) + "; 0:rbx=2; [x]=256;"));
}

TEST(HerdParser, HasSymbolicRegisters) {
  EXPECT_THAT(states_of("X86 a\n{ %p=x }\nP0;\nMOV [%p],$4;\nexists x=4"), ElementsAre("[x]=4;"));
}

TEST(HerdParser, GivesConditionsTheirPrecedence) {
  const auto observe = [](const std::string& question) {
    return observation_of(study("X86 a\n{ x=1; y=2; z=2 }\nP0;\nNOP;\n" + question, "t", {}));
  };
  EXPECT_EQ(observe("exists x=1 \\/ x=2 /\\ y=0"), "Always");
  EXPECT_EQ(observe("exists not x=1 /\\ y=0"), "Never");
  EXPECT_EQ(observe("forall x=2 => false"), "Always");
  EXPECT_EQ(observe("forall [y]=[z] /\\ x!=2"), "Always");
  EXPECT_EQ(observe("exists x=0x100000001"), "Never");
  EXPECT_EQ(observe(""), "Always");
}

TEST(HerdParser, NamesTheFileLineAndColumn) {
  const std::string head = "X86_64 a\n{ }\n P0 | P1 ;\n";
  const std::pair<std::string, std::string> cases[] = {
      {" nop | cpuid ;", "t.litmus:4:8: unsupported instruction `cpuid`"},
      {" movl $1 (x) | ;", "t.litmus:4:10: expected `,`"},
      {" movl (x),$1 | ;",
       "t.litmus:4:2: `movl (x),$1` is not valid: its destination is a constant"},
      {" movl (x),(y) | ;", "two memory operands"},
      {" lock movl $1,(x) | ;", "LOCK applies only"},
      {" movl (x),%eaz | ;", "t.litmus:4:12: expected a register, found `eaz`"},
      {" jmp away | away: ;", "t.litmus:4:6: this thread has no label `away`"},
      {" nop ;", "t.litmus:4:6: expected `|`"},
      {" lock incl 2(x) | ;",
       "t.litmus:4:2: `lock incl 2(x)` accesses 4 bytes at x+2, which is misaligned"},
      {" movl $1,64(x) | ;", "outside the test's variables"},
      {" movl $1,(%rax) | ;", "null pointer"},
      {" | ;\nexists 2:rax=0", "t.litmus:5:8: the test has no thread P2"},
      {" | ;\nexists (x=1", "t.litmus:5:12: expected `)`, found the end of the file"},
      {" | ; (* open", "t.litmus:4:6: this `(*` is never closed"},
      {" | ;\nexists " + std::string(100'000, '(') + "x", "nested more than 200 deep"}};
  for (const auto& [tail, message] : cases) EXPECT_THAT(error_of(head + tail), HasSubstr(message));
  EXPECT_THAT(error_of("AArch64 a\n{}"), HasSubstr("t.litmus:1:1: expected X86, X86_64 or Java"));
  EXPECT_THAT(error_of(""), HasSubstr("found the end of the file"));
  EXPECT_THAT(error_of("X86 a\n{ 3:EAX=1 }\nP0;"),
              HasSubstr("t.litmus:2:3: the test has no thread P3"));
}

}  // namespace
}  // namespace contend::sim::litmus
