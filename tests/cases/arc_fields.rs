// Two fields behind an Arc, reached only through what each thread's closure captured.
// expect: false-sharing Metrics requests errors
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::Arc;
use std::thread;

#[derive(Default)]
#[repr(align(64))]
struct Metrics {
    requests: AtomicU64,
    errors: AtomicU64,
}

fn main() {
    let metrics = Arc::new(Metrics::default());
    let other = Arc::clone(&metrics);
    let server = thread::spawn(move || {
        for _ in 0..30_000_000 {
            metrics.requests.fetch_add(1, Relaxed);
        }
    });
    let checker = thread::spawn(move || {
        for _ in 0..30_000_000 {
            other.errors.fetch_add(1, Relaxed);
        }
    });
    server.join().unwrap();
    checker.join().unwrap();
}
