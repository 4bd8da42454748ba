//! Shares the tasks of a pass between the calling thread and a pool.

#[cfg(not(target_family = "wasm"))]
mod helpers;

/// Less work than this is not worth waking a thread for. The unit is a byte that a simple loop handles.
const LEAST_WORK: usize = 1 << 20;
/// A thread has several tasks, so that the others can take some if it falls behind.
pub(crate) const TASKS_PER_THREAD: usize = 8;

pub(crate) struct Threads {
    count: usize,
    /// They start when they are first needed.
    #[cfg(not(target_family = "wasm"))]
    started: parking_lot::Mutex<Option<native::Started>>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.count
    }

    /// The same with at most so many.
    pub fn at_most(self, count: usize) -> Self {
        Self::new(self.count.min(count))
    }

    /// How many some work is worth.
    pub fn wanted(&self, work: usize) -> usize {
        (work / LEAST_WORK).clamp(1, self.count)
    }

    /// Runs each task once, on up to as many threads as there are states.
    pub fn share<S: Send>(&self, states: &mut [S], tasks: usize, work: impl Fn(&mut S, usize) + Sync) {
        self.share_after(|| (), states, tasks, work);
    }
}

/// A browser has one thread.
#[cfg(target_family = "wasm")]
impl Threads {
    pub fn new(_: usize) -> Self {
        Self { count: 1 }
    }

    pub fn announce(&self, _: usize) {}

    pub fn share_after<S, T>(
        &self,
        own: impl FnOnce() -> T,
        states: &mut [S],
        tasks: usize,
        work: impl Fn(&mut S, usize),
    ) -> T {
        alone(own, &mut states[0], tasks, work)
    }
}

fn alone<S, T>(own: impl FnOnce() -> T, state: &mut S, tasks: usize, work: impl Fn(&mut S, usize)) -> T {
    let outcome = own();
    (0..tasks).for_each(|task| work(state, task));
    outcome
}

#[cfg(not(target_family = "wasm"))]
mod native {
    use std::sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    };

    use parking_lot::Mutex;
    use smallvec::SmallVec;

    use super::{Threads, alone, helpers::Helpers};

    pub(super) struct Started {
        helpers: Arc<Helpers>,
        forks: forkguard::Guard,
    }

    impl Started {
        fn new(count: usize) -> Option<Self> {
            Some(Self { forks: forkguard::Guard::try_new().ok()?, helpers: Arc::new(Helpers::start(count)?) })
        }

        /// A forked child has the pool, but none of its threads.
        fn is_inherited(&self) -> bool {
            self.forks.clone().detected_fork()
        }
    }

    impl Drop for Started {
        fn drop(&mut self) {
            if self.is_inherited() {
                // Ending the pool takes locks, which those threads may have held.
                std::mem::forget(self.helpers.clone());
            }
        }
    }

    /// A thread's state, and the next task of its stretch. Those of two threads share no pair of lines of the cache.
    #[repr(align(128))]
    struct Seat<'a, S> {
        state: Mutex<&'a mut S>,
        next: AtomicUsize,
    }

    impl Threads {
        /// Zero stands for as many as rayon would take.
        pub fn new(count: usize) -> Self {
            let named = || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok().filter(|&count| count > 0);
            let cores = || std::thread::available_parallelism().map_or(1, usize::from);
            let count = if count > 0 { count } else { named().unwrap_or_else(cores) };
            Self { count: count.min(rayon::max_num_threads()), started: Default::default() }
        }

        /// `None` if no thread can be started, or if the caller is one of rayon's, whose pool keeps the cores busy.
        fn helpers(&self) -> Option<Arc<Helpers>> {
            if rayon::current_thread_index().is_some() {
                return None;
            }
            let mut started = self.started.lock();
            if started.as_ref().is_none_or(Started::is_inherited) {
                *started = Started::new(self.count - 1);
            }
            started.as_ref().map(|own| own.helpers.clone())
        }

        /// Readies some threads for work that is to be shared as soon as the caller has waited for something.
        pub fn announce(&self, count: usize) {
            if let Some(helpers) = (count > 1).then(|| self.helpers()).flatten() {
                helpers.announce(count);
            }
        }

        /// Like [`Self::share`], but the caller does something of its own before it joins in.
        pub fn share_after<S: Send, T>(
            &self,
            own: impl FnOnce() -> T,
            states: &mut [S],
            tasks: usize,
            work: impl Fn(&mut S, usize) + Sync,
        ) -> T {
            let count = states.len();
            let Some(helpers) = (count > 1).then(|| self.helpers()).flatten() else {
                return alone(own, &mut states[0], tasks, work);
            };
            // Each starts on a stretch of its own, and so finds in its cache what it left there in the last pass.
            let first = |thread: usize| thread * tasks / count;
            let seat = |(thread, state)| Seat { state: Mutex::new(state), next: AtomicUsize::new(first(thread)) };
            let seats: SmallVec<[_; 4]> = states.iter_mut().enumerate().map(seat).collect();
            helpers.offer(count, own, &|thread| {
                let mut state = seats[thread].state.lock();
                for owner in (thread..count).chain(0..thread) {
                    let claims = std::iter::repeat_with(|| seats[owner].next.fetch_add(1, Relaxed));
                    claims.take_while(|&task| task < first(owner + 1)).for_each(|task| work(&mut state, task));
                }
            })
        }
    }
}
