//! Counting a file's matching lines, and holding those that a page wants.

use std::io;
use std::ops::Range;

use grep_matcher::Matcher;
use grep_searcher::{Searcher, Sink, SinkContext, SinkMatch};

use crate::fs::platform::Stamp;
use crate::index::signature::Block;
use crate::search::pattern::matcher::Compiled;

/// A minified line can match a million times, and nobody looks at that many.
const MAX_SPANS: usize = 1000;

#[derive(Clone)]
pub struct Line {
    pub number: u64,
    pub offset: u64,
    /// Without its ending.
    pub text: Vec<u8>,
    /// None until they are needed. Most held lines are only counted, or written out as rows.
    pub spans: Option<Vec<Range<usize>>>,
}

impl Line {
    pub fn with_spans(&self, matcher: &Compiled) -> Self {
        let find = || find_spans(matcher, &self.text, 0, MAX_SPANS);
        Self {
            spans: Some(self.spans.clone().unwrap_or_else(find)),
            text: self.text.clone(),
            ..*self
        }
    }
}

/// The first `most` matches from `start` on, counted from there.
fn find_spans(matcher: &Compiled, text: &[u8], start: usize, most: usize) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let _ = matcher.find_iter_at(text, start, |span| {
        spans.push(span.start() - start..span.end() - start);
        spans.len() < most
    });
    spans
}

/// Which of a file's matching lines to hold.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub after_line: u64,
    pub take: usize,
    /// Whether to read on and count the rest.
    pub count_all: bool,
    pub max_count: Option<u64>,
    /// How many lines of context follow a match.
    pub after: u64,
    /// How many lines `max_count` allows, if that is known. Later matches are context.
    pub allowed_lines: Option<u64>,
}

#[derive(Default)]
pub struct Scanned {
    pub lines: Vec<Line>,
    /// With whether it matches too.
    pub context: Vec<(Line, bool)>,
    /// Matching lines seen, held or not.
    pub count: u64,
    /// Those of them that are not past `after_line`.
    pub skipped: u64,
    /// Of the file when it was opened.
    pub stamp: Stamp,
    /// The search gave up at a NUL.
    pub is_binary: bool,
}

fn without_ending(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").map_or(line, |line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// Takes a line's number and text, and returns whether to read on.
pub type Writer<'a> = &'a mut dyn FnMut(u64, &[u8]) -> bool;

pub struct Collector<'a> {
    matcher: &'a Compiled,
    wanted: Wanted,
    matches_left: u64,
    /// The searcher's line numbers and offsets count from this block.
    pub base: Block,
    /// It is given each matching line, which is then not held.
    pub writer: Option<Writer<'a>>,
    /// It has asked the searcher to stop. An inverted search goes on, and takes the lines that it
    /// then passes over for context.
    is_closed: bool,
    pub scanned: Scanned,
}

impl<'a> Collector<'a> {
    pub fn new(matcher: &'a Compiled, wanted: Wanted) -> Self {
        let matches_left = wanted.max_count.unwrap_or(u64::MAX);
        let (base, writer, scanned) = Default::default();
        Self { matcher, wanted, matches_left, base, writer, is_closed: false, scanned }
    }

    pub fn is_full(&self) -> bool {
        self.matches_left == 0
            || self.wanted.allowed_lines.is_some_and(|allowed| self.scanned.count >= allowed)
            || (!self.wanted.count_all && self.scanned.lines.len() >= self.wanted.take)
    }

    pub fn only_counts(&self) -> bool {
        self.wanted.take == 0 && self.writer.is_none()
    }

    fn line(&self, number: u64, offset: u64, text: &[u8]) -> Line {
        Line {
            number,
            offset: offset + u64::from(self.base.offset),
            text: without_ending(text).to_vec(),
            spans: None,
        }
    }

    /// Returns whether to read on.
    fn add_context(&mut self, line: Line, is_match: bool) -> bool {
        let number = line.number;
        if number > self.wanted.after_line {
            self.scanned.context.push((line, is_match));
        }
        let last = self.scanned.lines.last().map_or(0, |line| line.number);
        self.read_on(!self.is_full() || number < last + self.wanted.after)
    }

    fn read_on(&mut self, is_wanted: bool) -> bool {
        self.is_closed = !is_wanted;
        is_wanted
    }

    /// Where the pattern matches within `found`, counted from its start.
    fn spans(&self, searcher: &Searcher, found: &SinkMatch) -> Vec<Range<usize>> {
        let (text, start) = if searcher.multi_line_with_matcher(self.matcher) {
            // An anchor or a word boundary may need a look at the next character.
            let Range { start, end } = found.bytes_range_in_buffer();
            (&found.buffer()[..found.buffer().len().min(end + 4)], start)
        } else {
            (found.bytes().strip_suffix(b"\n").unwrap_or(found.bytes()), 0)
        };
        find_spans(self.matcher, text, start, MAX_SPANS * found.lines().count())
    }
}

impl Sink for Collector<'_> {
    type Error = io::Error;

    fn matched(&mut self, searcher: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        if self.is_closed {
            return Ok(false);
        }
        let first = found.line_number().unwrap_or(1) + u64::from(self.base.lines_before);
        if self.is_full() {
            let mut line = self.line(first, found.absolute_byte_offset(), found.bytes());
            let end = line.text.len();
            let spans = self.spans(searcher, found).into_iter().filter(|span| span.start <= end);
            line.spans = Some(spans.map(|span| span.start..span.end.min(end)).collect());
            let is_context = self.wanted.allowed_lines == Some(self.scanned.count);
            return Ok(self.read_on(is_context) && self.add_context(line, true));
        }
        self.matches_left -= 1;
        let (mut spans, mut start) = (None, 0);
        for (text, number) in found.lines().zip(first..) {
            self.scanned.count += 1;
            let end = start + text.len();
            if let Some(write) = &mut self.writer {
                if !write(number, without_ending(text)) {
                    self.matches_left = 0;
                    break;
                }
            } else if number <= self.wanted.after_line {
                self.scanned.skipped += 1;
            } else if self.scanned.lines.len() < self.wanted.take {
                let mut line = self.line(number, found.absolute_byte_offset() + start as u64, text);
                // Only then does the held text have all that the regex can see.
                let can_wait = !searcher.multi_line() && !text.ends_with(b"\r\n");
                if !(can_wait && self.wanted.count_all) {
                    let clip = |at: usize| at.saturating_sub(start).min(line.text.len());
                    let is_open = !text.ends_with(b"\n");
                    let spans = spans.get_or_insert_with(|| self.spans(searcher, found));
                    let behind =
                        spans.partition_point(|span| span.end <= start && span.start != start);
                    let own = spans[behind..].iter().take_while(|span| span.start < end || is_open);
                    let clipped = own.take(MAX_SPANS).map(|span| clip(span.start)..clip(span.end));
                    line.spans = Some(clipped.collect());
                }
                self.scanned.lines.push(line);
            }
            start = end;
        }
        Ok(self.read_on(!self.is_full() || self.wanted.after > 0))
    }

    fn context(&mut self, _: &Searcher, context: &SinkContext) -> io::Result<bool> {
        let number = context.line_number().unwrap_or(1);
        let line = self.line(number, context.absolute_byte_offset(), context.bytes());
        Ok(!self.is_closed && self.add_context(line, false))
    }

    fn binary_data(&mut self, _: &Searcher, _offset: u64) -> io::Result<bool> {
        self.scanned.is_binary = true;
        Ok(true)
    }
}
