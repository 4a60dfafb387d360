//! Running jobs on all cores, for a reader who takes their output in order and at its own pace.
//!
//! The threads stay only a little ahead of the reader, and end when the stream is dropped.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::parallel::{CORES, Stop};

const FIRST_CHUNK_BYTES: usize = 8 << 10;
const CHUNK_BYTES: usize = 1 << 20;
/// The reader gets less than a chunk rather than wait for longer.
const MAX_WAIT: Duration = Duration::from_millis(10);

/// Some whole lines of one job's output.
#[derive(Default)]
pub struct Piece {
    pub job: usize,
    pub lines: u64,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
struct State {
    /// By job and then by arrival, each with whether it ends its job.
    pieces: BTreeMap<(usize, u64), (Piece, bool)>,
    arrivals: u64,
    /// How many jobs the reader has passed, how many have begun, and how many there are.
    passed: usize,
    begun: usize,
    jobs: usize,
    held_bytes: usize,
    chunk_bytes: usize,
    is_closed: bool,
    panic: Option<Box<dyn Any + Send>>,
}

impl State {
    fn is_ahead(&self) -> bool {
        !self.is_closed && self.held_bytes / 2 >= self.chunk_bytes
    }

    fn has_output(&self) -> bool {
        self.pieces.keys().next().is_some_and(|&(job, _)| job == self.passed)
    }

    fn is_worth_taking(&self) -> bool {
        self.has_output() && (self.held_bytes >= self.chunk_bytes || self.begun == self.jobs)
    }

    fn take(&mut self) -> Vec<Piece> {
        let (mut chunk, mut bytes) = (Vec::new(), 0);
        while bytes < self.chunk_bytes && self.has_output() {
            let (_, (piece, is_last)) = self.pieces.pop_first().expect("it has output");
            self.passed += usize::from(is_last);
            bytes += piece.bytes.len();
            chunk.extend((piece.lines > 0).then_some(piece));
        }
        self.held_bytes -= bytes;
        if bytes >= self.chunk_bytes {
            self.chunk_bytes = CHUNK_BYTES.min(4 * self.chunk_bytes);
        }
        chunk
    }
}

/// The threads' side of a stream.
#[derive(Default)]
pub struct Feed {
    state: Mutex<State>,
    written: Condvar,
    taken: Condvar,
}

impl Feed {
    pub fn next_job(&self) -> Option<usize> {
        let mut state = self.state.lock();
        self.taken.wait_while(&mut state, |state| state.is_ahead());
        let job = Some(state.begun).filter(|&job| job < state.jobs && !state.is_closed)?;
        state.begun += 1;
        Some(job)
    }

    /// False if the reader has gone.
    pub fn write(&self, piece: Piece, is_last: bool) -> bool {
        let mut state = self.state.lock();
        let (job, arrival) = (piece.job, state.arrivals);
        (state.arrivals, state.held_bytes) = (arrival + 1, state.held_bytes + piece.bytes.len());
        state.pieces.insert((job, arrival), (piece, is_last));
        if state.is_worth_taking() {
            self.written.notify_one();
        }
        // The reader waits for the first job, so that job may go on once its output is taken.
        self.taken.wait_while(&mut state, |state| {
            !is_last && state.is_ahead() && (job > state.passed || state.has_output())
        });
        !state.is_closed
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }
}

pub struct Stream(Arc<Feed>);

impl Stream {
    /// `work` runs on each thread. It takes jobs from the feed and ends each with a last piece.
    pub fn start(jobs: usize, work: impl Fn(&Feed) + Send + Sync + 'static) -> Self {
        let state = Mutex::new(State { jobs, chunk_bytes: FIRST_CHUNK_BYTES, ..State::default() });
        let (feed, work) = (Arc::new(Feed { state, ..Feed::default() }), Arc::new(work));
        let spawn = |_: &usize| {
            let (feed, work) = (feed.clone(), work.clone());
            let run = move || {
                catch_unwind(AssertUnwindSafe(|| work(&feed)))
                    .unwrap_or_else(|panic| feed.state.lock().panic = Some(panic));
            };
            thread::Builder::new().spawn(run).is_ok()
        };
        if (0..jobs.min(*CORES)).filter(spawn).count() == 0 {
            // With no threads to be had, the caller does all the work at once.
            feed.state.lock().chunk_bytes = usize::MAX;
            work(&feed);
        }
        Self(feed)
    }

    /// The next pieces in order. Empty at the end, or if `stop` is due.
    pub fn next(&mut self, stop: &Stop) -> Vec<Piece> {
        let (feed, mut chunk) = (&*self.0, Vec::new());
        let has_more = || matches!(*feed.state.lock(), State { passed, jobs, .. } if passed < jobs);
        while chunk.is_empty() && has_more() && !stop.is_due() {
            let mut state = feed.state.lock();
            if let Some(panic) = state.panic.take() {
                resume_unwind(panic);
            } else if !state.is_worth_taking() {
                feed.written.wait_for(&mut state, MAX_WAIT);
            }
            chunk = state.take();
            feed.taken.notify_all();
        }
        chunk
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.0.state.lock().is_closed = true;
        self.0.taken.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(jobs: usize, pieces: usize) -> Stream {
        Stream::start(jobs, move |feed| {
            while let Some(job) = feed.next_job() {
                assert!(job != 5000, "job failed");
                for piece in 1..=pieces {
                    let bytes = vec![0; job % 7 * 9000];
                    feed.write(Piece { job, lines: piece as u64, bytes }, piece == pieces);
                }
            }
        })
    }

    fn drain(mut stream: Stream) -> Vec<(usize, u64)> {
        let chunks = std::iter::from_fn(|| Some(stream.next(&Stop::never())));
        let pieces = chunks.take_while(|chunk| !chunk.is_empty()).flatten();
        pieces.map(|piece| (piece.job, piece.lines)).collect()
    }

    #[test]
    fn pieces_come_in_order_even_if_one_job_outgrows_the_buffer() {
        let expected: Vec<_> = (0..30).flat_map(|job| (1..=90).map(move |n| (job, n))).collect();
        assert_eq!(drain(numbered(30, 90)), expected);
    }

    #[test]
    #[should_panic(expected = "job failed")]
    fn a_panic_reaches_the_reader() {
        drain(numbered(6000, 1));
    }
}
