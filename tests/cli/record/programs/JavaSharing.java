// Two threads share lines in one way after another. Each busy line ends in a comment, with which the
// test finds its number. Fields that must share a line lie in one word, wherever the object is put.
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

public class JavaSharing {
  static class Base {
    volatile short inherited;
  }

  static final class Derived extends Base {
    volatile short own;

    void bump() {
      own++; // own
    }
  }

  static final class Statics {
    static volatile int left;
    static volatile int right;
  }

  static final class Slot {
    volatile int count;
  }

  static final class Shared {
    static final AtomicLongArray slots = new AtomicLongArray(64);
    static final AtomicLong total = new AtomicLong();
    static final Journal journal = new Journal();
  }

  static final class Journal {}

  static final class Alone {
    volatile long progress;
  }

  static volatile Object garbage;

  static void repeat(Runnable batch) {
    long end = System.nanoTime() + 350_000_000;
    while (System.nanoTime() < end) batch.run();
  }

  static void together(Runnable one, Runnable other) throws InterruptedException {
    Thread thread = new Thread(() -> repeat(other));
    thread.start();
    repeat(one);
    thread.join();
  }

  public static void main(String[] arguments) throws InterruptedException {
    Derived derived = new Derived();
    together(() -> {
      for (int i = 0; i < 100_000; i++) {
        derived.inherited++; // inherited
      }
      garbage = new byte[100_000];
    }, () -> {
      for (int i = 0; i < 100_000; i++) {
        derived.bump();
      }
    });

    together(() -> {
      for (int i = 0; i < 100_000; i++) {
        Statics.left = i; // left
      }
    }, () -> {
      for (int i = 0; i < 100_000; i++) {
        Statics.right = i; // right
      }
    });

    // Of two pairs of neighbours, at least one is on one line.
    Slot[] slots = {new Slot(), new Slot(), new Slot()};
    together(() -> {
      for (int i = 0; i < 100_000; i++) {
        slots[i & 2].count++;
      }
    }, () -> {
      for (int i = 0; i < 100_000; i++) {
        slots[1].count++; // count
      }
    });

    together(() -> {
      for (int i = 0; i < 100_000; i++) {
        Shared.slots.incrementAndGet(30 + (i & 2));
      }
    }, () -> {
      for (int i = 0; i < 100_000; i++) {
        Shared.slots.incrementAndGet(31); // element
      }
    });

    Runnable count = () -> {
      for (int i = 0; i < 100_000; i++) {
        Shared.total.incrementAndGet(); // total
      }
    };
    together(count, count);

    Runnable post = () -> {
      synchronized (Shared.journal) {
        LockSupport.parkNanos(2_000_000);
      }
      LockSupport.parkNanos(100_000);
    };
    together(post, post);

    Alone alone = new Alone();
    repeat(() -> {
      for (int i = 0; i < 100_000; i++) {
        alone.progress = i; // progress
      }
    });
  }
}
