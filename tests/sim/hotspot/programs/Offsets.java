// Prints the JDK's version, then for each class or array named on the command line its size and the
// offsets of its fields or first element, as the running JVM has them.
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import sun.misc.Unsafe;

public class Offsets {
  static long bytesAllocatedBy(Callable<Object> allocate) throws Exception {
    var thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    allocate.call();  // loads whatever the call needs
    long before = thread.getCurrentThreadAllocatedBytes();
    allocate.call();
    return thread.getCurrentThreadAllocatedBytes() - before;
  }

  public static void main(String[] names) throws Exception {
    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Unsafe unsafe = (Unsafe) instance.get(null);
    System.out.println("jdk " + Runtime.version().feature());
    for (String name : names) {
      String[] typeAndLength = name.split(":");
      Class<?> type = Class.forName(typeAndLength[0]);
      var offsets = new TreeMap<Long, String>();
      long size;
      if (type.isArray()) {
        int length = Integer.parseInt(typeAndLength[1]);
        size = bytesAllocatedBy(() -> Array.newInstance(type.getComponentType(), length));
        offsets.put((long) unsafe.arrayBaseOffset(type), "elements");
      } else {
        size = bytesAllocatedBy(() -> unsafe.allocateInstance(type));
      }
      for (Class<?> level = type; level != null; level = level.getSuperclass()) {
        for (Field field : level.getDeclaredFields()) {
          offsets.put(unsafe.objectFieldOffset(field), field.getName());
        }
      }
      StringBuilder line = new StringBuilder("size=" + size);
      offsets.forEach((offset, field) -> line.append(" " + field + "=" + offset));
      System.out.println(line);
    }
  }
}
