//! Running jobs on all cores, for a reader who takes their output in order and at its own pace.
//!
//! The threads stay only a little ahead of the reader, and end when the stream is dropped.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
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
struct Output {
    pieces: Vec<Piece>,
    is_done: bool,
}

#[derive(Default)]
struct State {
    /// Of the jobs that have begun and that the reader has not passed, from `first` on.
    outputs: VecDeque<Output>,
    first: usize,
    held_bytes: usize,
    chunk_bytes: usize,
    is_closed: bool,
}

impl State {
    fn is_ahead(&self) -> bool {
        self.held_bytes / 2 >= self.chunk_bytes
    }

    /// The reader waits for the first job, so that job may go on once its output is taken.
    fn must_wait(&self, job: usize) -> bool {
        !self.is_closed && self.is_ahead() && (job > self.first || self.has_output())
    }

    fn has_output(&self) -> bool {
        self.outputs.front().is_some_and(|first| first.is_done || !first.pieces.is_empty())
    }

    fn take(&mut self, chunk: &mut Vec<Piece>) -> usize {
        let mut bytes = 0;
        while let Some(first) = self.outputs.front_mut().filter(|_| bytes < self.chunk_bytes) {
            let fits = |piece: &&Piece| {
                let has_room = bytes < self.chunk_bytes;
                bytes += if has_room { piece.bytes.len() } else { 0 };
                has_room
            };
            let count = first.pieces.iter().take_while(fits).count();
            chunk.extend(first.pieces.drain(..count));
            if !first.is_done || !first.pieces.is_empty() {
                break;
            }
            self.outputs.pop_front();
            self.first += 1;
        }
        self.held_bytes -= bytes;
        bytes
    }
}

/// The threads' side of a stream.
pub struct Feed {
    jobs: usize,
    state: Mutex<State>,
    written: Condvar,
    taken: Condvar,
}

impl Feed {
    pub fn next_job(&self) -> Option<usize> {
        let mut state = self.state.lock();
        self.taken.wait_while(&mut state, |state| state.is_ahead() && !state.is_closed);
        let job = state.first + state.outputs.len();
        (job < self.jobs && !state.is_closed).then(|| {
            state.outputs.push_back(Output::default());
            job
        })
    }

    /// False if the reader has gone.
    pub fn write(&self, piece: Piece, is_last: bool) -> bool {
        let (mut state, job) = (self.state.lock(), piece.job);
        state.held_bytes += piece.bytes.len();
        let at = job - state.first;
        state.outputs[at].is_done = is_last;
        state.outputs[at].pieces.extend((piece.lines > 0).then_some(piece));
        let is_ending = state.first + state.outputs.len() == self.jobs;
        if state.has_output() && (state.held_bytes >= state.chunk_bytes || is_ending) {
            self.written.notify_one();
        }
        self.taken.wait_while(&mut state, |state| !is_last && state.must_wait(job));
        !state.is_closed
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }

    fn close(&self) {
        self.state.lock().is_closed = true;
        self.taken.notify_all();
    }
}

/// Closes the stream if its thread panics.
struct Guard<'a>(&'a Feed);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.close();
        }
    }
}

pub struct Stream {
    feed: Arc<Feed>,
    threads: Vec<JoinHandle<()>>,
}

impl Stream {
    /// `work` runs on each thread. It takes jobs from the feed and ends each with a last piece.
    pub fn start(jobs: usize, work: impl Fn(&Feed) + Send + Sync + 'static) -> Self {
        let state = Mutex::new(State { chunk_bytes: FIRST_CHUNK_BYTES, ..State::default() });
        let feed = Arc::new(Feed { jobs, state, written: Condvar::new(), taken: Condvar::new() });
        let work = Arc::new(work);
        let spawn = |_| {
            let (feed, work) = (feed.clone(), work.clone());
            thread::Builder::new().spawn(move || work(Guard(&feed).0)).ok()
        };
        let threads: Vec<_> = (0..jobs.min(*CORES)).filter_map(spawn).collect();
        if threads.is_empty() {
            // With no threads to be had, the caller does all the work at once.
            feed.state.lock().chunk_bytes = usize::MAX;
            work(&feed);
        }
        Self { feed, threads }
    }

    /// The next pieces in order. Empty at the end, or if `stop` is due.
    pub fn next(&mut self, stop: &Stop) -> Vec<Piece> {
        let (feed, mut chunk) = (&*self.feed, Vec::new());
        while chunk.is_empty() && feed.state.lock().first < feed.jobs && !stop.is_due() {
            let mut state = feed.state.lock();
            if state.is_closed {
                drop(state);
                let mut ends = self.threads.drain(..).map(JoinHandle::join);
                std::panic::resume_unwind(ends.find_map(Result::err).expect("a thread panicked"));
            }
            let is_ending = state.first + state.outputs.len() == feed.jobs;
            if !(state.has_output() && (state.held_bytes >= state.chunk_bytes || is_ending)) {
                feed.written.wait_for(&mut state, MAX_WAIT);
            }
            if state.take(&mut chunk) >= state.chunk_bytes {
                state.chunk_bytes = CHUNK_BYTES.min(4 * state.chunk_bytes);
            }
            feed.taken.notify_all();
        }
        chunk
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.feed.close();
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
