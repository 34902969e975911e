// Writes to a file where the JVM itself says that some fields are: a reference, an offset and a name
// to a line. Then it sleeps, with one monitor inflated.
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.concurrent.atomic.AtomicLong;
import sun.misc.Unsafe;

public class Objects {
  static class Base {
    byte flag;
    volatile long first;
  }

  static class Mixed extends Base {
    static final int CONSTANT = 7;
    static volatile long total;
    static AtomicLong counter = new AtomicLong();
    short small;
    java.util.List<String> generic;
    volatile int second;
    double wide;
    long[] slots = new long[1000];
  }

  static final class Locked {}

  static Unsafe unsafe;
  static final Object[] box = new Object[1];
  static final StringBuilder out = new StringBuilder();

  static void print(Object object, long offset, String name) {
    box[0] = object;
    long place = unsafe.arrayBaseOffset(Object[].class);
    long reference = unsafe.arrayIndexScale(Object[].class) == 4
        ? Integer.toUnsignedLong(unsafe.getInt(box, place))
        : unsafe.getLong(box, place);
    out.append(reference).append(':').append(offset).append(':').append(name).append('\n');
  }

  static void printFields(Object object, Class<?> level, String suffix) {
    for (Field field : level.getDeclaredFields()) {
      String name = "Objects$Mixed.".concat(field.getName()).concat(suffix);
      if (Modifier.isStatic(field.getModifiers())) {
        print(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), name);
      } else {
        print(object, unsafe.objectFieldOffset(field), name);
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe = (Unsafe) instance.get(null);
    if (arguments.length > 1) {
      Runnable nothing = Thread::yield;
      ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, nothing)).join();
    }
    var places = new java.io.FileOutputStream(arguments[0]);
    Mixed mixed = new Mixed();
    Locked locked = new Locked();
    synchronized (locked) {
      locked.wait(1);
      System.gc();
      printFields(mixed, Mixed.class, "");
      printFields(mixed, Base.class, " (from Objects$Base)");
      print(mixed, 0, "mark word of Objects$Mixed");
      print(locked, 0, "mark word of Objects$Locked, inflated");
      print(mixed.slots, unsafe.arrayBaseOffset(long[].class) + 8 * 3, "Objects$Mixed.slots[3] (long[])");
      print(Mixed.counter, unsafe.objectFieldOffset(AtomicLong.class.getDeclaredField("value")),
          "Objects$Mixed.counter (AtomicLong.value)");
      places.write(out.toString().getBytes());
      System.out.println("ready");
      Thread.sleep(60_000);
    }
  }
}
