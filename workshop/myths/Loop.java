// Times a loop that locks on every turn against the same loop inside one lock. If the JIT moved the
// lock out of the loop, the two would cost the same.
public class Loop {
  static final int TURNS = 256;
  static final Object lock = new Object();
  static long sum;

  static void lockEachTurn() {
    for (int i = 0; i < TURNS; i++) {
      synchronized (lock) {
        sum += i;
      }
    }
  }

  static void lockOnce() {
    synchronized (lock) {
      for (int i = 0; i < TURNS; i++) sum += i;
    }
  }

  static long bestNanoseconds(Runnable loop) {
    long best = Long.MAX_VALUE;
    for (int round = 0; round < 100; round++) {
      long start = System.nanoTime();
      for (int call = 0; call < 500; call++) loop.run();
      best = Math.min(best, (System.nanoTime() - start) / 500);
    }
    return best;
  }

  public static void main(String[] arguments) {
    System.out.println("a lock on each turn: " + bestNanoseconds(Loop::lockEachTurn) + " ns");
    System.out.println("one lock around all: " + bestNanoseconds(Loop::lockOnce) + " ns");
  }
}
