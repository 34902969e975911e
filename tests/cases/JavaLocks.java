// A monitor beside an idle pool, with no JVM flags; "fixed" swaps it for a ReentrantLock.
// expect: lock synchronized JavaLocks.post, on
// expect: waiter JavaLocks.post
// expect: holder JavaLocks.audit
// fixed: lock ReentrantLock JavaLocks.post
// fixed: waiter JavaLocks.post
// fixed: holder JavaLocks.audit
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class JavaLocks {
  static final boolean EXPLICIT = Boolean.getBoolean("fixed");
  final ReentrantLock lock = new ReentrantLock();
  volatile boolean done;

  void audit(long nanos) {
    if (EXPLICIT) {
      lock.lock();
      if (nanos > 0) LockSupport.parkNanos(nanos);
      lock.unlock();
    } else {
      synchronized (this) {
        if (nanos > 0) LockSupport.parkNanos(nanos);
      }
    }
  }

  void post() {
    if (EXPLICIT) {
      lock.lock();
      lock.unlock();
    } else {
      synchronized (this) {
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    JavaLocks ledger = new JavaLocks();
    ExecutorService pool = Executors.newFixedThreadPool(4);
    for (int i = 0; i < 3; i++) pool.submit(() -> {});
    // The calls without a pause get both methods compiled and inlined part of the way through.
    pool.submit(() -> {
      while (!ledger.done) {
        for (int i = 0; i < 1000; i++) ledger.post();
        LockSupport.parkNanos(200_000);
      }
    });
    for (int round = 0; round < 100; round++) {
      for (int i = 1000; i >= 0; i--) ledger.audit(i == 0 ? 3_000_000 : 0);
      LockSupport.parkNanos(500_000);
    }
    ledger.done = true;
    pool.shutdown();
  }
}
