/* Shares a line, fences, waits for two shards of one lock and ends with a thread still waiting.
   All the while it has secrets in its code, its stack, its registers and beside the shared fields.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEPARATE __attribute__((noipa))
#define SECRET 0x5ec4e75ec4e75ec4

struct branch {
  long total;
  pthread_mutex_t guard;
};

struct bank {
  long deposits;
  long withdrawals;
  long secret;
  char phrase[40];
  struct branch branches[2];
  pthread_mutex_t vault;
};

SEPARATE static void deposit(struct bank* bank, long secret) {
  for (int i = 0; i < 20000000; i++) __sync_fetch_and_add(&bank->deposits, 1);
  bank->secret = secret;
}

SEPARATE static void withdraw(struct bank* bank, long secret) {
  for (int i = 0; i < 20000000; i++) __sync_fetch_and_add(&bank->withdrawals, 1);
  bank->secret = secret;
}

SEPARATE static void audit(struct bank* bank, int index) {
  pthread_mutex_lock(&bank->branches[index].guard);
  usleep(2000);
  bank->branches[index].total++;
  pthread_mutex_unlock(&bank->branches[index].guard);
}

static pthread_barrier_t together;

static void work(struct bank* bank, void (*count)(struct bank*, long)) {
  volatile long secret = SECRET;
  char phrase[40];
  strcpy(phrase, bank->phrase);
  __asm__ volatile("" : : "r"(phrase) : "memory");
  pthread_barrier_wait(&together);
  count(bank, secret);
  for (int i = 0; i < 20; i++) {
    pthread_barrier_wait(&together);
    audit(bank, i % 2);
  }
}

static void* teller(void* bank) {
  work(bank, deposit);
  return NULL;
}

SEPARATE static void rob(struct bank* bank) {
  pthread_mutex_lock(&bank->vault);
  bank->secret = 0;
}

static void* robber(void* bank) {
  rob(bank);
  return NULL;
}

SEPARATE static struct bank* open_bank(void) {
  struct bank* bank = aligned_alloc(64, 256);
  memset(bank, 0, sizeof(*bank));
  bank->secret = SECRET;
  strcpy(bank->phrase, "correct horse battery staple");
  return bank;
}

int main(void) {
  struct bank* bank = open_bank();
  pthread_t first, second;
  pthread_barrier_init(&together, NULL, 2);
  pthread_mutex_lock(&bank->vault);
  pthread_create(&second, NULL, robber, bank);
  pthread_create(&first, NULL, teller, bank);
  work(bank, withdraw);
  pthread_join(first, NULL);
}
