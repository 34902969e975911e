// Does a thread that polls a flag ever see it change?
public class Stop {
  static boolean plainStop;
  static volatile boolean volatileStop;

  static Thread start(Runnable body) {
    Thread thread = new Thread(body);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  public static void main(String[] arguments) throws InterruptedException {
    Thread plain = start(() -> { while (!plainStop) {} });
    Thread marked = start(() -> { while (!volatileStop) {} });
    Thread.sleep(400);  // time for the JIT to compile both loops
    plainStop = true;
    volatileStop = true;
    marked.join();
    plain.join(300);
    System.out.println("volatile flag: stopped");
    System.out.println("plain flag: " + (plain.isAlive() ? "still looping" : "stopped"));
  }
}
