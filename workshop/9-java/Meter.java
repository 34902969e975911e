// A server thread counts requests, and an evictor counts evictions. Any thread may read the counts.
public class Meter {
  volatile int requests;
  volatile int evictions;

  void request() {
    requests++;
  }

  void evict() {
    evictions++;
  }
}
