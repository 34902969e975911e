// Scoped threads, each with one element of a vector.
// expect: false-sharing Tally count
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Default)]
struct Tally {
    count: AtomicU64,
}

fn main() {
    let tallies: Vec<Tally> = (0..2).map(|_| Tally::default()).collect();
    std::thread::scope(|scope| {
        for id in 0..2 {
            let tallies = &tallies;
            scope.spawn(move || {
                for _ in 0..30_000_000 {
                    tallies[id].count.fetch_add(1, Relaxed);
                }
            });
        }
    });
}
