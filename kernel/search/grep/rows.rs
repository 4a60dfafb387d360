//! Matching lines as the rows of a pipe or a file, formatted as they are found.

use std::io;
use std::mem::take;
use std::sync::Arc;

use grep_searcher::{Searcher, Sink, SinkMatch};
use parking_lot::Mutex;

use crate::fs::platform::as_path;
use crate::index::signature::Block;
use crate::parallel::Stop;
use crate::search::files::report::Report;
use crate::search::files::selection::{Place, Selection};
use crate::search::grep::lines::without_ending;
use crate::search::grep::scan::{LineSink, Scanner};
use crate::search::grep::{Grep, Hit};
use crate::stream::{Feed, Piece, Stream};

const PIECE_BYTES: usize = 64 << 10;

pub struct Format {
    pub start: Vec<u8>,
    /// With None, the path is left out.
    pub after_path: Option<Vec<u8>>,
    /// With None, the line number is left out.
    pub after_number: Option<Vec<u8>>,
}

impl Grep {
    /// One job for each of `files`, which are positions in `hits`.
    pub fn rows(
        &self,
        hits: Arc<Vec<Hit>>,
        files: Vec<usize>,
        format: Format,
        report: Arc<Mutex<Report>>,
    ) -> Stream {
        let Self { pattern, selection } = self.clone();
        Stream::start(files.len(), move |feed| {
            let matcher = pattern.matcher(files.len()).expect("the pattern was checked");
            let is_closed = || feed.is_closed();
            let stop = Stop::new(None, &is_closed);
            let mut scanner = Scanner::new(&pattern, &selection, false, &stop);
            let mut text = Vec::new();
            while let Some(job) = feed.next_job() {
                let hit @ Hit { target, count, .. } = &hits[files[job]];
                let lines = hit.lines();
                let mut prefix = format.start.clone();
                if let Some(separator) = &format.after_path {
                    prefix.extend(printed(&selection, &target.place));
                    prefix.extend(separator);
                }
                let mut writer = Writer {
                    feed,
                    job,
                    prefix,
                    after_number: format.after_number.as_deref(),
                    matches_left: pattern.options.max_count.unwrap_or(u64::MAX),
                    lines_before: 0,
                    lines: 0,
                    text: &mut text,
                };
                if !lines.is_empty() && lines.len() as u64 == *count {
                    lines.iter().all(|line| writer.write(line.number, &line.text));
                } else if let Err(error) = scanner.scan(&matcher, target, &mut writer) {
                    report.lock().note_unread(&selection, &target.place, &error);
                }
                writer.flush(true);
            }
        })
    }
}

/// ripgrep prints its argument as typed, and joins what it found with the system's separator.
fn printed(selection: &Selection, place: &Place) -> Vec<u8> {
    let mut path = selection.scopes[place.scope].argument_path.clone();
    path.extend(as_path(&place.rest));
    path.into_os_string().into_encoded_bytes()
}

struct Writer<'a> {
    feed: &'a Feed,
    job: usize,
    prefix: Vec<u8>,
    after_number: Option<&'a [u8]>,
    matches_left: u64,
    lines_before: u64,
    lines: u64,
    text: &'a mut Vec<u8>,
}

impl Writer<'_> {
    /// False if the reader has gone.
    fn write(&mut self, number: u64, line: &[u8]) -> bool {
        self.text.extend_from_slice(&self.prefix);
        if let Some(separator) = self.after_number {
            push_decimal(self.text, number);
            self.text.extend_from_slice(separator);
        }
        self.text.extend_from_slice(line);
        self.text.push(b'\n');
        self.lines += 1;
        self.text.len() < PIECE_BYTES || self.flush(false)
    }

    fn flush(&mut self, is_last: bool) -> bool {
        let piece = Piece { job: self.job, lines: take(&mut self.lines), bytes: self.text.clone() };
        self.text.clear();
        self.feed.write(piece, is_last)
    }
}

fn push_decimal(text: &mut Vec<u8>, number: u64) {
    if number >= 10 {
        push_decimal(text, number / 10);
    }
    text.push(b'0' + (number % 10) as u8);
}

impl LineSink for Writer<'_> {
    fn enter(&mut self, block: Block) {
        self.lines_before = block.lines_before.into();
    }

    fn is_full(&self) -> bool {
        self.matches_left == 0
    }

    fn needs_numbers(&self) -> bool {
        self.after_number.is_some()
    }
}

impl Sink for Writer<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        if self.is_full() {
            return Ok(false); // an inverted search goes on with its next buffer when told to stop
        }
        self.matches_left -= 1;
        let first = found.line_number().unwrap_or(1) + self.lines_before;
        let mut lines = found.lines().zip(first..);
        if !lines.all(|(line, number)| self.write(number, without_ending(line))) {
            self.matches_left = 0;
        }
        Ok(!self.is_full())
    }
}
