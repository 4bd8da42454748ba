//! Threads of rayon's that take part in passes, and stay awake between those.
//!
//! A scope of rayon's waits for every thread that it has asked, even for one that wakes after all is done, and takes some
//! microseconds of system calls. Here a pass is only *offered*, and its caller waits just for those that have taken it up.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use parking_lot::{Mutex, RwLock};
use rayon::{ThreadPool, ThreadPoolBuilder};
use smallvec::SmallVec;

/// The caller waits this long for the last tasks before it sleeps, and a helper for the next pass. Waking takes about
/// as long, and the system may then leave two threads on one core.
const PATIENCE: Duration = Duration::from_micros(200);
/// For this long it does not even offer its core to other threads, which takes a microsecond or two.
const EAGERNESS: Duration = Duration::from_micros(50);
/// A helper waits this long for a pass that has been announced.
const NOTICE: Duration = Duration::from_millis(1);

/// What the thread of some number does for a pass. The caller is number 0.
type Part<'a> = &'a (dyn Fn(usize) + Sync);

struct Offer {
    /// The threads that it is for, with the caller.
    threads: usize,
    /// A helper holds this for as long as it takes part.
    part: RwLock<Option<Part<'static>>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// What the helpers watch.
#[derive(Default)]
struct Board {
    /// One for each caller that is in a pass.
    offers: Mutex<Vec<Arc<Offer>>>,
    /// How many there have been.
    made: AtomicUsize,
    /// When the next pass was announced, if it was.
    announced: Mutex<Option<Instant>>,
    /// Whether each helper is watching, or has been asked to.
    awake: Vec<AtomicBool>,
}

pub(super) struct Helpers {
    pool: ThreadPool,
    board: Arc<Board>,
}

/// Takes an offer back when it is dropped, even by a panic.
struct Open<'a>(&'a Board, &'a Arc<Offer>);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        let Self(board, offer) = *self;
        board.offers.lock().retain(|other| !Arc::ptr_eq(other, offer));
        linger(|| offer.part.is_locked());
        *offer.part.write() = None;
    }
}

impl Helpers {
    /// `None` if no thread can be started.
    pub fn start(count: usize) -> Option<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(count).thread_name(|n| format!("wgpix-{n}")).build().ok()?;
        let awake = (0..count).map(|_| AtomicBool::new(false)).collect();
        Some(Self { pool, board: Arc::new(Board { awake, ..Board::default() }) })
    }

    /// Has the helpers with numbers below `threads` stay awake for a pass that is to come soon.
    pub fn announce(&self, threads: usize) {
        *self.board.announced.lock() = Some(Instant::now());
        self.wake(threads);
    }

    fn wake(&self, threads: usize) {
        for (number, awake) in (1..threads).zip(&self.board.awake) {
            if !awake.load(SeqCst) && !awake.swap(true, SeqCst) {
                let board = self.board.clone();
                self.pool.spawn(move || board.watch(number));
            }
        }
    }

    /// Runs `own` and then a part on the caller, and meanwhile that part on any helper with a number below `threads`. A helper
    /// may never come, or come several times.
    pub fn offer<T>(&self, threads: usize, own: impl FnOnce() -> T, part: Part) -> T {
        #[expect(unsafe_code, reason = "the helpers outlive the pass")]
        // SAFETY: helpers reach the reference only while they hold the lock around it, and `Open` empties that lock before
        // this function returns or unwinds.
        let lasting = unsafe { std::mem::transmute::<Part, Part<'static>>(part) };
        let offer = Arc::new(Offer { threads, part: RwLock::new(Some(lasting)), panic: Mutex::new(None) });
        let open = Open(&self.board, &offer);
        self.board.offers.lock().push(offer.clone());
        self.board.made.fetch_add(1, SeqCst);
        *self.board.announced.lock() = None;
        self.wake(threads);
        let outcome = own();
        part(0);
        drop(open);
        if let Some(panic) = offer.panic.lock().take() {
            resume_unwind(panic);
        }
        outcome
    }
}

impl Board {
    /// Takes up offers until none has come for a while.
    fn watch(&self, number: usize) {
        let (awake, mut last_work) = (&self.awake[number - 1], Instant::now());
        loop {
            let seen = self.made.load(SeqCst);
            let offers = self.offers_for(number);
            if !offers.is_empty() {
                offers.iter().for_each(|offer| offer.take_up(number));
                last_work = Instant::now();
            }
            linger(|| self.made.load(SeqCst) == seen);
            let is_idle = self.made.load(SeqCst) == seen || (offers.is_empty() && last_work.elapsed() > PATIENCE);
            if is_idle && self.announced.lock().is_none_or(|time| time.elapsed() > NOTICE) {
                awake.store(false, SeqCst);
                // A caller that has just found it awake has asked no other thread to come.
                let is_wanted = self.made.load(SeqCst) != seen && !self.offers_for(number).is_empty();
                if !is_wanted || awake.swap(true, SeqCst) {
                    return;
                }
            }
        }
    }

    fn offers_for(&self, number: usize) -> SmallVec<[Arc<Offer>; 2]> {
        self.offers.lock().iter().filter(|offer| number < offer.threads).cloned().collect()
    }
}

impl Offer {
    fn take_up(&self, number: usize) {
        if let Some(guard) = self.part.try_read()
            && let Some(part) = *guard
            && let Err(panic) = catch_unwind(AssertUnwindSafe(|| part(number)))
        {
            *self.panic.lock() = Some(panic);
        }
    }
}

/// Waits awake while a condition holds, for a short time.
fn linger(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while holds() && start.elapsed() < PATIENCE {
        if start.elapsed() < EAGERNESS { std::hint::spin_loop() } else { std::thread::yield_now() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns once a helper has run a part, which then ends as `end` does.
    fn with_a_helper(helpers: &Helpers, end: impl Fn() + Sync) {
        let has_come = AtomicBool::new(false);
        helpers.offer(2, || (), &|number| match number {
            0 => {
                while !has_come.load(SeqCst) {
                    std::thread::yield_now();
                }
            }
            _ if has_come.swap(true, SeqCst) => {}
            _ => end(),
        });
    }

    #[test]
    fn a_helper_comes_however_long_it_has_been_idle() {
        let (helpers, ended) = (Helpers::start(3).unwrap(), AtomicUsize::new(0));
        for round in 0..1000 {
            std::thread::sleep(PATIENCE * (round % 100) / 64);
            with_a_helper(&helpers, || {
                std::thread::yield_now();
                ended.fetch_add(1, SeqCst);
            });
            assert_eq!(ended.load(SeqCst), round as usize + 1);
        }
    }

    #[test]
    fn helpers_sleep_again_whether_or_not_an_announced_pass_comes() {
        let helpers = Helpers::start(2).unwrap();
        for comes in [false, true] {
            helpers.announce(3);
            assert!(helpers.board.announced.lock().is_some());
            if comes {
                with_a_helper(&helpers, || ());
                assert!(helpers.board.announced.lock().is_none());
            }
            while helpers.board.awake.iter().any(|awake| awake.load(SeqCst)) {
                std::thread::sleep(NOTICE);
            }
        }
    }

    #[test]
    fn a_helpers_panic_reaches_the_caller() {
        let helpers = Helpers::start(1).unwrap();
        let panic = catch_unwind(AssertUnwindSafe(|| with_a_helper(&helpers, || panic!("of the helper"))));
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"of the helper"));
        with_a_helper(&helpers, || ());
    }
}
