// A server thread counts requests, and an evictor counts evictions. Any thread may read the counts.
import jdk.internal.vm.annotation.Contended;

public class Meter {
  @Contended volatile int requests;
  @Contended volatile int evictions;

  void request() {
    requests++;
  }

  void evict() {
    evictions++;
  }
}
