//! Matching lines as the rows of a pipe or a file, formatted as they are found.

use std::mem::replace;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::fs::platform::as_path;
use crate::parallel::Stop;
use crate::search::files::report::Report;
use crate::search::files::selection::{Place, Selection};
use crate::search::grep::Grep;
use crate::search::grep::candidates::Hit;
use crate::search::grep::lines::{Collector, Wanted};
use crate::search::grep::scan::Scanner;
use crate::stream::{Piece, Stream};

const PIECE_BYTES: usize = 64 << 10;

#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct Format {
    start: Vec<u8>,
    /// With None, the path is left out.
    after_path: Option<Vec<u8>>,
    /// With None, the line number is left out.
    after_number: Option<Vec<u8>>,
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
            let mut scanner = Scanner::new(&pattern, &selection, &matcher, false, &stop);
            let max_count = pattern.options.max_count;
            let wanted = Wanted { count_all: true, max_count, ..Wanted::default() };
            while let Some(job) = feed.next_job() {
                let (hit, mut prefix) = (&hits[files[job]], format.start.clone());
                if let Some(separator) = &format.after_path {
                    prefix.extend(printed(&selection, &hit.place));
                    prefix.extend(separator);
                }
                let empty = || Piece { job, ..Piece::default() };
                let mut piece = empty();
                let mut write = |number: u64, line: &[u8]| {
                    piece.bytes.extend_from_slice(&prefix);
                    if let Some(separator) = &format.after_number {
                        piece
                            .bytes
                            .extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
                        piece.bytes.extend_from_slice(separator);
                    }
                    piece.bytes.extend_from_slice(line);
                    piece.bytes.push(b'\n');
                    piece.lines += 1;
                    piece.bytes.len() < PIECE_BYTES
                        || feed.write(replace(&mut piece, empty()), false)
                };
                if !hit.lines.is_empty() && hit.lines.len() as u64 == hit.count {
                    hit.lines.iter().all(|line| write(line.number, &line.text));
                } else {
                    let mut collector = Collector::new(&matcher, wanted);
                    collector.writer = Some(&mut write);
                    if let Err(error) = scanner.scan(hit, &mut collector) {
                        report.lock().note_unread(&selection, &hit.place, &error);
                    }
                }
                feed.write(piece, true);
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
