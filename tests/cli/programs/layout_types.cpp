// Types for `contend layout`. Running it prints what the compiler itself says of them.
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstring>

struct Empty {};
struct Base {
  virtual ~Base() = default;
  int id;
};
struct Other {
  char flag;
  double weight;
};
struct Derived : Empty, Base, Other {
  short extra;
  Other nested;
  static int instances;
  void (Derived::*method)();
};
struct Bits {
  char tag;
  unsigned low : 3, high : 11;
  unsigned long wide : 40;
  bool last : 1;
};
struct __attribute__((packed)) Packed {
  char tag;
  long value;
  unsigned straddles : 30, more : 7;
};
union Either {
  long whole;
  struct {
    int left, right;
  };
  char text[13];
};
namespace app {
template <typename T, unsigned long N>
struct Ring {
  char open;
  T items[N];
  alignas(32) std::atomic<int> head;
  long double total;
};
}  // namespace app
using Ring = app::Ring<unsigned long, 3>;

struct Spaced {
  long hits;
  char gap[56];
  long misses;
  long late;
};
struct Wide {
  char name[64];
  long count;
};
struct alignas(64) Aligned {
  char name[64];
  long count;
};
struct Slot {
  long value;
  char padding[56];
};
struct alignas(64) GoodSlot {
  long value;
};
struct Pool {
  long size;
  Slot slots[4];
  std::array<GoodSlot, 4> good;
};
struct Diamond : virtual Other {
  long own;
};
Slot global_slots[4];

template <typename T>
void whole(const char* name) {
  static T used;
  asm volatile("" : : "r"(&used));
  std::printf("%s type %zu %zu\n", name, sizeof(T), alignof(T));
}
#define WHOLE(T) whole<T>(#T)
#define FIELD(T, field) \
  std::printf("%s %s %zu %zu\n", #T, #field, offsetof(T, field), sizeof(T::field))
// In bits: where the ones are when the field alone is full.
#define BITS(T, field)                                      \
  {                                                         \
    T object;                                               \
    std::memset(&object, 0, sizeof(T));                     \
    object.field = ~object.field;                           \
    unsigned __int128 bits = 0;                             \
    std::memcpy(&bits, &object, sizeof(T));                 \
    int first = 0, count = 0;                               \
    for (; (bits & 1) == 0; bits >>= 1) first++;            \
    for (; bits != 0; bits >>= 1) count++;                  \
    std::printf("%s %s %d %d\n", #T, #field, first, count); \
  }

int main() {
  WHOLE(Derived), WHOLE(Bits), WHOLE(Packed), WHOLE(Either), WHOLE(Ring), WHOLE(Spaced);
  WHOLE(Wide), WHOLE(Aligned), WHOLE(Pool), WHOLE(Diamond);
  FIELD(Derived, id), FIELD(Derived, flag), FIELD(Derived, weight), FIELD(Derived, extra);
  FIELD(Derived, nested.weight), FIELD(Derived, method), FIELD(Packed, value);
  FIELD(Either, whole), FIELD(Either, right), FIELD(Either, text);
  FIELD(Ring, items), FIELD(Ring, head), FIELD(Ring, total), FIELD(Pool, good), FIELD(Diamond, own);
  BITS(Bits, low) BITS(Bits, high) BITS(Bits, wide) BITS(Bits, last);
  BITS(Packed, straddles) BITS(Packed, more);
}
