// Thousands of objects, each with a field for either thread. No one line is sampled often.
// expect: false-sharing Connection received sent
// expect: findings 1
// fixed: clean
#include <atomic>
#include <thread>
#include <vector>

#include "case.h"

struct alignas(64) Connection {
  std::atomic<long> received{0};
  APART std::atomic<long> sent{0};
};

NOINLINE void receive(Connection* connection) { connection->received++; }
NOINLINE void send(Connection* connection) { connection->sent++; }

int main() {
  std::vector<Connection*> connections(2000);
  for (Connection*& connection : connections) connection = new Connection;
  const auto serve = [&](void (*step)(Connection*)) {
    for (long round = scaled(40'000); round > 0; round--) {
      for (Connection* connection : connections) step(connection);
    }
  };
  std::jthread reader(serve, receive);
  std::jthread writer(serve, send);
}
