"""Threads that compute, or with an argument threads that only wait for an event."""
import sys
import threading
import time

released = threading.Event()


def compute():
    end = time.monotonic() + 0.3
    while time.monotonic() < end:
        pass


threads = [threading.Thread(target=released.wait if sys.argv[1:] else compute) for _ in range(3)]
for thread in threads:
    thread.start()
time.sleep(0.2)
released.set()
