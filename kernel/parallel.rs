//! Running jobs on all cores, and stopping them early.
//!
//! Threads live for one call. A pool would not survive `fork`, and would queue a quick search
//! behind a slow one.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

/// Starting a thread costs about as much as this many small jobs.
const JOBS_PER_THREAD: usize = 12;
/// Fewer jobs than that are shared too, if at the pace so far they would take longer than this.
const SOLO_TIME: Duration = Duration::from_millis(1);
const POLL_TIME: Duration = Duration::from_millis(20);

pub static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(16));

type Interrupt<'a> = &'a (dyn Fn() -> bool + Sync);

/// Says when to give up: at a deadline, or once the calling thread is interrupted.
pub struct Stop<'a> {
    deadline: Option<Instant>,
    interrupted: Interrupt<'a>,
    caller: thread::ThreadId,
    next_poll: Mutex<Instant>,
    stopped: AtomicBool,
}

impl<'a> Stop<'a> {
    pub fn new(seconds: Option<f64>, interrupted: Interrupt<'a>) -> Self {
        let now = Instant::now();
        let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        Self {
            deadline: time.and_then(|time| now.checked_add(time)),
            interrupted,
            caller: thread::current().id(),
            next_poll: Mutex::new(now + POLL_TIME),
            stopped: AtomicBool::new(false),
        }
    }

    pub fn never() -> Self {
        Self::new(None, &|| false)
    }

    /// Ask only when there is work left, since a yes marks the result as partial.
    pub fn is_due(&self) -> bool {
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now >= deadline) || self.poll(now) {
            self.stopped.store(true, Relaxed);
        }
        self.has_stopped()
    }

    pub fn has_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    fn poll(&self, now: Instant) -> bool {
        if thread::current().id() != self.caller || now < *self.next_poll.lock() {
            return false;
        }
        *self.next_poll.lock() = now + POLL_TIME;
        (self.interrupted)()
    }
}

struct Queue<J> {
    jobs: Vec<J>,
    running: usize,
    abandoned: bool,
}

/// Run `jobs`, last first, and those they add. Each thread has a state; all are returned.
pub fn run<J: Send, S: Send>(
    jobs: Vec<J>,
    stop: &Stop,
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, J, &mut Vec<J>) + Sync,
) -> Vec<S> {
    let queue = Mutex::new(Queue { jobs, running: 0, abandoned: false });
    let (shared, changed) = (&queue, Condvar::new());
    let worker = |before_job: &mut dyn FnMut(usize)| {
        let (mut state, mut added) = (new_state(), Vec::new());
        let mut queue = shared.lock();
        while !queue.abandoned && (queue.running > 0 || !queue.jobs.is_empty()) {
            let Some(job) = queue.jobs.pop() else {
                if changed.wait_for(&mut queue, POLL_TIME).timed_out() {
                    MutexGuard::unlocked(&mut queue, || stop.is_due());
                }
                continue;
            };
            queue.running += 1;
            let waiting = queue.jobs.len();
            let ended = MutexGuard::unlocked(&mut queue, || {
                let run = || {
                    before_job(waiting);
                    work(&mut state, job, &mut added);
                };
                (!stop.is_due()).then(|| catch_unwind(AssertUnwindSafe(run)))
            });
            queue.running -= 1;
            queue.abandoned |= !matches!(ended, Some(Ok(())));
            queue.jobs.append(&mut added);
            changed.notify_all();
            if let Some(Err(panic)) = ended {
                resume_unwind(panic);
            }
        }
        state
    };
    let started = Instant::now();
    thread::scope(|scope| {
        let (mut helpers, mut done) = (Vec::new(), 0);
        let own = worker(&mut |waiting| {
            let is_slow = || started.elapsed().mul_f64(waiting as f64 / done as f64) > SOLO_TIME;
            let share = if helpers.len() + 1 < *CORES && done > 0 && is_slow() {
                waiting
            } else {
                waiting / JOBS_PER_THREAD
            };
            done += 1;
            for _ in helpers.len()..share.min(*CORES - 1) {
                // With no threads to be had, the caller does the work alone.
                helpers.push(thread::Builder::new().spawn_scoped(scope, || worker(&mut |_| {})));
            }
        });
        let joined = helpers.into_iter().flatten().map(|helper| helper.join());
        let mut states = vec![own];
        states.extend(joined.map(|end| end.unwrap_or_else(|why| resume_unwind(why))));
        states
    })
}

/// Apply `work` to every job, keeping the results that exist, in no order.
pub fn filter_map<J: Send, R: Send>(
    jobs: Vec<J>,
    stop: &Stop,
    work: impl Fn(J) -> Option<R> + Sync,
) -> Vec<R> {
    let parts = run(jobs, stop, Vec::new, |results, job, _| results.extend(work(job)));
    parts.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn added_jobs_all_run() {
        let counts = run(
            vec![12],
            &Stop::never(),
            || 0,
            |count, depth: u32, more| {
                *count += 1;
                more.extend(depth.checked_sub(1).into_iter().flat_map(|depth| [depth, depth]));
            },
        );
        assert_eq!(counts.iter().sum::<u32>(), (1 << 13) - 1);
    }

    #[test]
    #[should_panic(expected = "job failed")]
    fn a_panic_reaches_the_caller_and_hangs_no_thread() {
        filter_map((0..1000).collect(), &Stop::never(), |job: u32| {
            assert!(job != 500, "job failed");
            Some(job)
        });
    }
}
