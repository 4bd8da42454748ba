//! Shares the tasks of a pass between the calling thread and a pool.

/// Less work than this is not worth waking a thread for. It counts as [`Code::cost`](super::code::Code::cost) does.
const LEAST_WORK: usize = 1 << 20;
/// A thread has several tasks, so that the others can take some if it falls behind.
pub(super) const TASKS_PER_THREAD: usize = 8;

pub(super) struct Threads {
    count: usize,
    /// They start when they are first needed.
    #[cfg(not(target_family = "wasm"))]
    helpers: parking_lot::Mutex<Option<helpers::Helpers>>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.count
    }

    /// How many some work is worth.
    pub fn wanted(&self, work: usize) -> usize {
        (work / LEAST_WORK).clamp(1, self.count)
    }
}

/// A browser has one thread.
#[cfg(target_family = "wasm")]
impl Threads {
    pub fn new(_: usize) -> Self {
        Self { count: 1 }
    }

    pub fn share<S>(&self, states: &mut [S], tasks: usize, work: impl Fn(&mut S, usize)) {
        (0..tasks).for_each(|task| work(&mut states[0], task));
    }
}

#[cfg(not(target_family = "wasm"))]
mod helpers {
    use std::{
        sync::{
            Arc,
            atomic::{AtomicUsize, Ordering::Relaxed},
        },
        time::{Duration, Instant},
    };

    use rayon::{ThreadPool, ThreadPoolBuilder};

    use super::Threads;

    /// The caller waits this long for the last tasks before it sleeps, and a helper for the next pass. Waking takes about
    /// as long, and the system may then leave two threads on one core.
    const PATIENCE: Duration = Duration::from_micros(200);

    /// For this long it does not even offer its core to other threads, which takes a microsecond or two.
    const EAGERNESS: Duration = Duration::from_micros(20);

    /// Waits awake while a condition holds, for a short time.
    fn linger(holds: impl Fn() -> bool) {
        let start = Instant::now();
        while holds() && start.elapsed() < PATIENCE {
            if start.elapsed() < EAGERNESS { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
    }

    struct Pool {
        threads: ThreadPool,
        /// How many passes have started.
        passes: Arc<AtomicUsize>,
    }

    pub(super) struct Helpers {
        pool: Arc<Pool>,
        /// A forked child has the pool, but none of its threads.
        process: u32,
    }

    impl Drop for Helpers {
        fn drop(&mut self) {
            if self.process != std::process::id() {
                // Ending the pool takes locks, which those threads may have held.
                std::mem::forget(self.pool.clone());
            }
        }
    }

    impl Threads {
        /// Zero stands for as many as rayon would take.
        pub fn new(count: usize) -> Self {
            let named = || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok().filter(|&count| count > 0);
            let cores = || std::thread::available_parallelism().map_or(1, usize::from);
            let count = if count > 0 { count } else { named().unwrap_or_else(cores) };
            Self { count: count.min(rayon::max_num_threads()), helpers: Default::default() }
        }

        /// `None` if no thread can be started, or if the caller is one of rayon's. That would run its own pool's jobs
        /// while it waits, and one of those could want an array that this pass has locked.
        fn pool(&self) -> Option<Arc<Pool>> {
            let (mut helpers, process) = (self.helpers.lock(), std::process::id());
            if rayon::current_thread_index().is_some() {
                return None;
            }
            if helpers.as_ref().is_none_or(|own| own.process != process) {
                let builder =
                    ThreadPoolBuilder::new().num_threads(self.count - 1).thread_name(|n| format!("wgpix-{n}"));
                let pool = builder.build().ok().map(|threads| Pool { threads, passes: Arc::default() });
                *helpers = pool.map(|pool| Helpers { pool: Arc::new(pool), process });
            }
            helpers.as_ref().map(|own| own.pool.clone())
        }

        /// Runs each task once, on as many threads as there are states.
        pub fn share<S: Send>(&self, states: &mut [S], tasks: usize, work: impl Fn(&mut S, usize) + Sync) {
            let count = states.len();
            let Some(pool) = (count > 1).then(|| self.pool()).flatten() else {
                return (0..tasks).for_each(|task| work(&mut states[0], task));
            };
            // Each starts on a stretch of its own, and so finds in its cache what it left there in the last pass.
            let next: Vec<_> = (0..count).map(|thread| AtomicUsize::new(thread * tasks / count)).collect();
            let busy = AtomicUsize::new(count);
            let take_part = |thread: usize, state: &mut S| {
                for owner in (thread..count).chain(0..thread) {
                    let claims = std::iter::repeat_with(|| next[owner].fetch_add(1, Relaxed));
                    claims.take_while(|&task| task < (owner + 1) * tasks / count).for_each(|task| work(state, task));
                }
                busy.fetch_sub(1, Relaxed);
            };
            let pass = pool.passes.fetch_add(1, Relaxed).wrapping_add(1);
            pool.threads.in_place_scope(|scope| {
                let (own, others) = states.split_at_mut(1);
                (1..).zip(others).for_each(|(thread, state)| scope.spawn(move |_| take_part(thread, state)));
                take_part(0, &mut own[0]);
                linger(|| busy.load(Relaxed) > 0);
            });
            for passes in std::iter::repeat_n(pool.passes.clone(), count - 1) {
                pool.threads.spawn(move || linger(|| passes.load(Relaxed) == pass));
            }
        }
    }
}
