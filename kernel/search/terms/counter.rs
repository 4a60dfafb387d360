//! Counting the terms in one file, and finding the lines that they are on.

use std::io;

use memchr::{memchr_iter, memrchr};
use regex_automata::{Anchored, Input, meta::Regex};

use crate::fs::platform::{Stamp, split_name};
use crate::fs::text::{CHUNK_BYTES, read_text};
use crate::index::ones;
use crate::parallel::Stop;
use crate::search::files::selection::Place;
use crate::search::terms::matcher::{MAX_TERMS, TermMatcher, TermSet};

/// A term further into its line than this is not part of a heading.
const HEADING_BYTES: usize = 120;

#[derive(Clone, Copy)]
pub struct TermCount {
    pub term: u8,
    pub in_text: u32,
    pub in_heading: bool,
    pub in_name: bool,
    pub in_folder: bool,
}

pub struct FileCounts {
    pub place: Place,
    pub stamp: Stamp,
    pub bytes: u64,
    /// Only the terms that its text or its path has.
    pub terms: Vec<TermCount>,
}

/// One thread's buffers.
pub struct TermCounter<'a> {
    matcher: &'a TermMatcher,
    /// Matches the start of a line that seems to define something, up to its name.
    heading: Regex,
    stop: &'a Stop<'a>,
    buffer: Vec<u8>,
}

impl<'a> TermCounter<'a> {
    pub fn new(matcher: &'a TermMatcher, heading: &Regex, stop: &'a Stop<'a>) -> Self {
        Self { matcher, heading: heading.clone(), stop, buffer: vec![0; CHUNK_BYTES] }
    }

    /// None for a binary file.
    pub fn count(&mut self, path: &[u8], place: &Place) -> io::Result<Option<FileCounts>> {
        let Self { matcher, heading, stop, buffer } = self;
        let (mut counts, mut bytes) = ([0u32; MAX_TERMS], 0);
        let (mut in_text, mut in_heading): (TermSet, TermSet) = (0, 0);
        let stamp = read_text(
            path,
            buffer,
            || stop.is_due(),
            |text| {
                bytes += text.len() as u64;
                matcher.find(text, |at, term| {
                    counts[term] = counts[term].saturating_add(1);
                    in_text |= 1 << term;
                    if in_heading >> term & 1 == 0 && is_in_heading(heading, text, at) {
                        in_heading |= 1 << term;
                    }
                });
            },
        )?;
        let (folder, name) = split_name(&place.rest);
        let (in_folder, in_name) = (matcher.terms_in(folder), matcher.terms_in(name));
        let terms = ones(in_text | in_folder | in_name).map(|term| TermCount {
            term: term as u8,
            in_text: counts[term],
            in_heading: in_heading >> term & 1 == 1,
            in_name: in_name >> term & 1 == 1,
            in_folder: in_folder >> term & 1 == 1,
        });
        let (place, terms) = (place.clone(), terms.collect());
        Ok(stamp.map(|stamp| FileCounts { place, stamp, bytes, terms }))
    }

    /// For each term, the line of each of its first `most` occurrences, in order.
    pub fn lines(&mut self, path: &[u8], terms: usize, most: usize) -> io::Result<Vec<Vec<u32>>> {
        let (mut lines, mut line) = (vec![Vec::new(); terms], 1u32);
        let visit = |text: &[u8]| {
            let breaks: Vec<_> = memchr_iter(b'\n', text).collect();
            let line_at = |at| line.saturating_add(breaks.partition_point(|&end| end < at) as u32);
            self.matcher.find(text, |at, term| lines[term].push(line_at(at)));
            line = line_at(text.len());
            for numbers in &mut lines {
                numbers.sort_unstable();
                numbers.truncate(most);
            }
        };
        read_text(path, &mut self.buffer, || self.stop.is_due(), visit)?;
        Ok(lines)
    }
}

fn is_in_heading(heading: &Regex, text: &[u8], at: usize) -> bool {
    let earliest = at.saturating_sub(HEADING_BYTES);
    let start = match memrchr(b'\n', &text[earliest..at]) {
        Some(end_of_last) => earliest + end_of_last + 1,
        None if earliest == 0 => 0,
        None => return false,
    };
    let line = Input::new(&text[start..text.len().min(at + HEADING_BYTES)]).anchored(Anchored::Yes);
    let Some(end) = heading.search_half(&line) else { return false };
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    // Only the last name is the one that is defined.
    let rest = text.get(at..start + end.offset()).unwrap_or_default();
    !rest.is_empty() && !rest.iter().skip_while(|byte| is_name(byte)).any(is_name)
}
