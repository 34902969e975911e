// Disassemble this to see whether joining strings takes a lock.
public class Concat {
  static String join(String first, String second, String third) {
    return first + second + third;
  }
}
