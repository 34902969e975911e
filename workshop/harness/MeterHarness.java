// Lab 9: two threads count in one Meter. It takes two in turn, because the fields of either
// may happen to lie either side of a line's end.
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

public class MeterHarness {
  static final int ROUNDS = 2;
  static final int COUNT = 30_000_000;

  static void requests(Meter meter) {
    for (int i = 0; i < COUNT; i++) meter.request();
  }

  static void evictions(Meter meter) {
    for (int i = 0; i < COUNT; i++) meter.evict();
  }

  public static void main(String[] arguments) throws InterruptedException {
    Meter[] meters = new Meter[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) meters[round] = new Meter();
    int wrong = 0;
    for (Meter meter : meters) {
      Thread evictor = new Thread(() -> evictions(meter), "evictor");
      evictor.start();
      requests(meter);
      evictor.join();
      if (meter.requests != COUNT || meter.evictions != COUNT) wrong++;
    }
    int volatiles = 0;
    for (Class<?> level = Meter.class; level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        boolean counts = field.getName().equals("requests") || field.getName().equals("evictions");
        if (counts && Modifier.isVolatile(field.getModifiers())) volatiles++;
      }
    }
    System.out.println("wrong totals: " + wrong);
    System.out.println("counts that are not volatile: " + (2 - volatiles));
  }
}
