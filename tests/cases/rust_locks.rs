// A Rust mutex beside an idle channel; "fixed" swaps it for an RwLock.
// expect: lock Inventory::stock
// expect: waiter sell
// expect: holder recount
// fixed: lock Inventory::prices
// fixed: waiter sell
// fixed: holder recount
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{mpsc, Arc, Mutex, RwLock};
use std::{thread, time::Duration};

#[derive(Default)]
struct Inventory {
    stock: Mutex<u64>,
    prices: RwLock<u64>,
    closed: AtomicBool,
}

fn pause(micros: u64) {
    thread::sleep(Duration::from_micros(micros));
}

#[inline(never)]
fn recount(inventory: &Inventory) {
    if cfg!(fixed) {
        let _held = inventory.prices.write().unwrap();
        pause(3000);
    } else {
        let _held = inventory.stock.lock().unwrap();
        pause(3000);
    }
}

#[inline(never)]
fn sell(inventory: &Inventory) -> u64 {
    if cfg!(fixed) {
        *inventory.prices.read().unwrap()
    } else {
        *inventory.stock.lock().unwrap()
    }
}

fn main() {
    let inventory = Arc::new(Inventory::default());
    let (finish, finished) = mpsc::channel::<()>();
    let idle = thread::spawn(move || finished.recv());
    let shared = inventory.clone();
    let seller = thread::spawn(move || {
        while !shared.closed.load(Relaxed) {
            pause(200 + sell(&shared));
        }
    });
    for _ in 0..60 {
        recount(&inventory);
        pause(500);
    }
    inventory.closed.store(true, Relaxed);
    finish.send(()).unwrap();
    seller.join().unwrap();
    idle.join().unwrap().unwrap();
}
