// Ways in which Rust programs reach their data. probe.h describes how the tracer is told.
use std::arch::asm;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, RwLock};

#[inline(never)]
fn expect<T>(address: *const T, name: &str) {
    let text = format!("{}\0", name);
    unsafe { asm!("int3", in("rax") address, in("rdx") text.as_ptr()) }
}

#[inline(never)]
fn untyped(value: usize) -> usize {
    let hidden;
    unsafe { asm!("mov {}, {}", out(reg) hidden, in(reg) value) }
    hidden
}

fn leak<T>(value: T) -> usize {
    untyped(Box::into_raw(Box::new(value)) as usize)
}

// Calls a function as a thread would: nothing on the way to it knows the argument's type.
#[inline(never)]
fn run(function: usize, pointer: usize, number: usize) {
    let call: fn(usize, usize) = unsafe { std::mem::transmute(untyped(function)) };
    call(untyped(pointer), untyped(number));
    untyped(0);
}

#[derive(Default)]
struct Stats {
    hits: AtomicU64,
    misses: AtomicU64,
}

#[derive(Default)]
struct Pair(AtomicU64, AtomicU64);

#[derive(Default)]
struct Account {
    balance: u64,
    opened: u64,
}

#[derive(Default)]
struct Server {
    stats: Stats,
    shared: Arc<Stats>,
    per_thread: Vec<Stats>,
    counts: Vec<AtomicU64>,
    boxed: Box<[Pair]>,
    account: Mutex<Account>,
    table: RwLock<u64>,
    optional: Option<Box<Stats>>,
}

static TOTALS: [Stats; 2] = [
    Stats { hits: AtomicU64::new(0), misses: AtomicU64::new(0) },
    Stats { hits: AtomicU64::new(0), misses: AtomicU64::new(0) },
];

macro_rules! shape {
    ($name:ident, $argument:ident: $type:ty, $n:ident, $body:expr) => {
        #[inline(never)]
        fn $name($argument: $type, $n: usize) {
            for _ in 0..=$n {
                $body;
            }
        }
    };
}

shape!(field, stats: &Stats, n, stats.misses.fetch_add(1, Relaxed));
shape!(nested, server: &Server, n, server.stats.misses.fetch_add(2, Relaxed));
shape!(in_arc, server: &Server, n, server.shared.misses.fetch_add(3, Relaxed));
shape!(arc_argument, stats: &Arc<Stats>, n, stats.hits.fetch_add(4, Relaxed));
shape!(in_vec, server: &Server, n, server.per_thread[n].misses.fetch_add(5, Relaxed));
shape!(scalars, server: &Server, n, server.counts[n].fetch_add(6, Relaxed));
shape!(in_slice, server: &Server, n, server.boxed[n].1.fetch_add(7, Relaxed));
shape!(locks, server: &Server, n, server.account.lock().unwrap().balance += 1);
shape!(reads, server: &Server, n, untyped(*server.table.read().unwrap() as usize));
shape!(clones, server: &Server, n, untyped(Arc::as_ptr(&server.shared.clone()) as usize));
shape!(clones_rc, local: &Rc<Stats>, n, untyped(Rc::into_raw(local.clone()) as usize));
shape!(in_option, server: &Server, n, server.optional.as_ref().map(|s| s.hits.fetch_add(1, Relaxed)));
shape!(calls, work: &Box<dyn Fn()>, n, work());

#[inline(never)]
fn closure(stats: Arc<Stats>) -> usize {
    leak::<Box<dyn Fn()>>(Box::new(move || {
        stats.misses.fetch_add(8, Relaxed);
    }))
}

// The first byte that taking a lock changes, wherever this compiler put it.
fn lock_word<T, Guard>(lock: &T, take: impl FnOnce() -> Guard) -> *const u8 {
    let bytes = lock as *const T as *const u8;
    let read = |i| unsafe { bytes.add(i).read_volatile() };
    let before: Vec<u8> = (0..std::mem::size_of::<T>()).map(read).collect();
    let _guard = take();
    unsafe { bytes.add((0..before.len()).find(|&i| read(i) != before[i]).unwrap()) }
}

fn main() {
    let server = leak(Server {
        per_thread: (0..8).map(|_| Stats::default()).collect(),
        counts: (0..8).map(|_| AtomicU64::new(0)).collect(),
        boxed: (0..8).map(|_| Pair::default()).collect(),
        optional: Some(Box::default()),
        ..Server::default()
    });
    let s = || unsafe { &*(untyped(server) as *const Server) };
    macro_rules! check {
        ($address:expr, $name:expr, $function:ident, $argument:expr, $n:expr) => {
            let argument = $argument as *const _ as *const u8 as usize;
            expect($address, $name);
            run($function as usize, argument, $n);
        };
    }
    check!(&TOTALS[1].misses, "shapes::TOTALS[1].misses", field, &TOTALS[1], 0);
    check!(&s().shared.misses, "shapes::Stats::misses", field, &*s().shared, 0);
    check!(&s().stats.misses, "shapes::Server::stats.misses", nested, s(), 0);
    check!(&s().shared.misses, "shapes::Stats::misses", in_arc, s(), 0);
    check!(&s().shared.hits, "shapes::Stats::hits", arc_argument, &s().shared, 0);
    check!(&s().per_thread[5].misses, "shapes::Stats::misses", in_vec, s(), 5);
    check!(&s().counts[5], "shapes::Server::counts[5] or shapes::Server::counts[]", scalars, s(), 5);
    check!(&s().boxed[3].1, "shapes::Pair::1", in_slice, s(), 3);
    check!(lock_word(&s().account, || s().account.lock()), "shapes::Server::account", locks, s(), 0);
    let balance = s().account.lock().map(|account| &account.balance as *const u64).unwrap();
    check!(balance, "shapes::Server::account.balance", locks, s(), 0);
    check!(lock_word(&s().table, || s().table.read()), "shapes::Server::table", reads, s(), 0);
    let count = (Arc::as_ptr(&s().shared) as usize - 16) as *const u8;
    check!(count, "shapes::Server::shared (reference count)", clones, s(), 0);
    let local = Rc::new(Stats::default());
    check!(untyped(Rc::as_ptr(&local) as usize - 16) as *const u8, "local (reference count)", clones_rc, &local, 0);
    check!(&s().optional.as_ref().unwrap().hits, "shapes::Stats::hits", in_option, s(), 0);
    let work = closure(s().shared.clone()) as *const u8;
    check!(&s().shared.misses, "shapes::Stats::misses", calls, work, 0);
    untyped(s().account.lock().unwrap().opened as usize);
}
