//! Sharing work among threads that may not all have a core.
//!
//! No task belongs to a thread. One that finds a task untaken takes it, so a thread that the
//! system has put aside, or could not start, holds up no more than the task in its hands.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// A waiting thread spins, then takes what tasks are left, then offers its core to others, and at
/// last sleeps.
const SPIN: Duration = Duration::from_micros(5);
const YIELD: Duration = Duration::from_micros(100);

/// Poisoning can be ignored: the panic behind it ends the whole call.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `work` on each item, with a state `S` for each thread.
pub(crate) fn share<I: Iterator + Send, S: Default>(
    items: I,
    threads: usize,
    work: impl Fn(I::Item, &mut S) + Sync,
) {
    let items = Mutex::new(items);
    let next = || lock(&items).next();
    on_threads(threads, |_| {
        let mut state = S::default();
        while let Some(item) = next() {
            work(item, &mut state);
        }
    });
}

/// Calls `work(phase, shard)` for every pair, with a thread for each shard. A phase begins when
/// all shards have finished the one before.
pub(crate) fn in_lockstep(phases: usize, shards: usize, work: impl Fn(usize, usize) + Sync) {
    let progress = Progress::default();
    let next_phases = Vec::from_iter((0..shards).map(|_| Apart::default()));
    on_threads(shards, |own| {
        let _alarm = Alarm(&progress);
        loop {
            let phase = progress.finished.0.load(SeqCst) / shards;
            if phase == phases || progress.abandoned.load(SeqCst) {
                return;
            }
            let goal = (phase + 1) * shards;
            let take = |shard: usize| {
                let next = &next_phases[shard].0;
                if next
                    .compare_exchange(phase, phase + 1, SeqCst, SeqCst)
                    .is_ok()
                {
                    work(phase, shard);
                    progress.finish_task(goal);
                }
            };
            // Another shard's weights are in another core's cache, so that is a last resort.
            take(own);
            if !progress.poll(goal, SPIN, std::hint::spin_loop) {
                (own + 1..shards).chain(0..own).for_each(take);
                if !progress.poll(goal, YIELD, thread::yield_now) {
                    progress.sleep(goal);
                }
            }
        }
    });
}

fn on_threads(threads: usize, work: impl Fn(usize) + Sync) {
    if threads <= 1 {
        return work(0);
    }
    thread::scope(|scope| {
        for index in 1..threads {
            let work = &work;
            // The others do the share of a thread that cannot start.
            let _ = thread::Builder::new().spawn_scoped(scope, move || work(index));
        }
        work(0);
    });
}

/// A counter with a cache line to itself.
#[derive(Default)]
#[repr(align(128))]
struct Apart(AtomicUsize);

#[derive(Default)]
struct Progress {
    /// Tasks, over all phases.
    finished: Apart,
    abandoned: AtomicBool,
    sleepers: AtomicUsize,
    bed: Mutex<()>,
    bell: Condvar,
}

impl Progress {
    fn is_short_of(&self, goal: usize) -> bool {
        self.finished.0.load(SeqCst) < goal && !self.abandoned.load(SeqCst)
    }

    fn finish_task(&self, goal: usize) {
        if self.finished.0.fetch_add(1, SeqCst) + 1 == goal {
            self.wake();
        }
    }

    /// Whether the wait for `goal` ends within `patience`.
    fn poll(&self, goal: usize, patience: Duration, pause: impl Fn()) -> bool {
        let mut start = None;
        while self.is_short_of(goal) {
            if start.get_or_insert_with(Instant::now).elapsed() > patience {
                return false;
            }
            pause();
        }
        true
    }

    fn sleep(&self, goal: usize) {
        self.sleepers.fetch_add(1, SeqCst);
        drop(
            self.bell
                .wait_while(lock(&self.bed), |()| self.is_short_of(goal)),
        );
        self.sleepers.fetch_sub(1, SeqCst);
    }

    fn wake(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            // A sleeper holds the lock from its last look at the count until it is asleep.
            drop(lock(&self.bed));
            self.bell.notify_all();
        }
    }
}

/// Releases the other threads if this one panics.
struct Alarm<'a>(&'a Progress);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.abandoned.store(true, SeqCst);
            self.0.wake();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_task_runs_once_and_after_the_phase_before() {
        let log = Mutex::new(Vec::new());
        in_lockstep(200, 5, |phase, shard| {
            if (phase + shard) % 97 == 0 {
                // Long enough for the others to fall asleep.
                thread::sleep(3 * YIELD);
            }
            lock(&log).push((phase, shard));
        });
        let mut log = lock(&log);
        assert!(log.is_sorted_by_key(|(phase, _)| phase));
        log.sort_unstable();
        assert_eq!(
            *log,
            Vec::from_iter((0..1000).map(|task| (task / 5, task % 5)))
        );
    }

    #[test]
    #[should_panic]
    fn a_panic_in_one_shard_ends_the_call() {
        in_lockstep(10, 3, |phase, shard| {
            if (phase, shard) == (4, 2) {
                thread::sleep(10 * YIELD);
                panic!("a broken shard");
            }
        });
    }
}
