//! Searching one file, whole or by blocks. ripgrep's searcher decides what matches.

use std::fs::File;
use std::io::{self, Read};

use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink};

use crate::fs::platform::{Metadata, Stamp, as_path, open_file, read_at};
use crate::index::signature::Block;
use crate::parallel::Stop;
use crate::search::files::selection::{Place, Selection};
use crate::search::pattern::Pattern;
use crate::search::pattern::matcher::Compiled;
use crate::tree::catalog::Parts;

/// A file up to this size is read with one call, where ripgrep's searcher makes three or more.
const SMALL_FILE_BYTES: u64 = 256 * 1024;

#[derive(Clone)]
pub struct Target {
    pub place: Place,
    /// Named by the caller, and so searched even if it is binary.
    pub is_explicit: bool,
    pub parts: Option<Parts>,
}

pub trait LineSink: Sink<Error = io::Error> {
    fn open(&mut self, _metadata: &Metadata) {}
    /// The line numbers and offsets that follow count from this block.
    fn enter(&mut self, block: Block);
    fn is_full(&self) -> bool;
    fn needs_numbers(&self) -> bool;
}

/// One thread's searchers and buffer.
pub struct Scanner<'a> {
    pattern: &'a Pattern,
    selection: &'a Selection,
    context: (usize, usize),
    /// By whether they read whole files, and whether they count lines.
    searchers: [[Option<Searcher>; 2]; 2],
    buffer: Vec<u8>,
    stop: &'a Stop<'a>,
}

impl<'a> Scanner<'a> {
    pub fn new(
        pattern: &'a Pattern,
        selection: &'a Selection,
        with_context: bool,
        stop: &'a Stop<'a>,
    ) -> Self {
        let context =
            if with_context { (pattern.options.before, pattern.options.after) } else { (0, 0) };
        let (searchers, buffer) = Default::default();
        Self { pattern, selection, context, searchers, buffer, stop }
    }

    /// On an error, the sink keeps what came before it. Threads that share a matcher wait for
    /// its cache, so each should bring its own.
    pub fn scan(
        &mut self,
        matcher: &Compiled,
        target: &Target,
        sink: &mut impl LineSink,
    ) -> io::Result<()> {
        let (file, metadata) = open_file(as_path(&self.selection.canonical_path(&target.place)))?;
        let (stamp, options, context) = (Stamp::of(&metadata), &self.pattern.options, self.context);
        sink.open(&metadata);
        let parts = target.parts.as_ref().filter(|it| it.stamp == stamp && context == (0, 0));
        let (is_whole, is_numbered) = (parts.is_none(), sink.needs_numbers());
        let slot = &mut self.searchers[usize::from(is_whole)][usize::from(is_numbered)];
        let searcher = slot.get_or_insert_with(|| {
            // Adjacent multiline matches reach the sink as one, so it cannot count them. And the
            // searcher alone knows how ripgrep treats matches in the last one's context.
            let most = options.max_count.filter(|_| options.multiline || context.1 > 0);
            SearcherBuilder::new()
                .line_number(is_numbered)
                .bom_sniffing(is_whole && options.reads_bom)
                .encoding(options.encoding.clone())
                .multi_line(options.multiline)
                .invert_match(options.invert)
                .max_matches(most)
                .before_context(context.0)
                .after_context(context.1)
                .heap_limit(Some(options.max_line_bytes))
                .build()
        });
        if let Some(Parts { blocks, text_start, .. }) = parts {
            for &block in blocks {
                if sink.is_full() || self.stop.is_due() {
                    break;
                }
                sink.enter(Block { offset: block.offset - text_start, ..block });
                let text = read_block(&file, block, &mut self.buffer)?;
                searcher.search_slice(matcher, text, &mut *sink)?;
            }
            return Ok(());
        }
        let is_small = metadata.len() <= SMALL_FILE_BYTES.min(options.max_line_bytes as u64);
        let mut start: &[u8] = &[];
        if is_small && options.encoding.is_none() {
            let len = metadata.len() as usize;
            // One byte more shows whether the file has grown.
            let buffer = room(&mut self.buffer, len + 1);
            let count = (&file).read(buffer)?;
            start = &buffer[..count];
            // Where ripgrep gives up on a binary file depends on how it reads it.
            if count == len && memchr::memchr(0, start).is_none() && !is_utf16(start) {
                searcher.set_binary_detection(BinaryDetection::none());
                return searcher.search_slice(matcher, start, sink);
            }
        }
        searcher.set_binary_detection(match target.is_explicit || options.text {
            true => BinaryDetection::none(),
            false => BinaryDetection::quit(0),
        });
        searcher.search_reader(matcher, start.chain(Stoppable { file, stop: self.stop }), sink)
    }
}

fn is_utf16(text: &[u8]) -> bool {
    matches!(text, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
}

fn room(buffer: &mut Vec<u8>, len: usize) -> &mut [u8] {
    if buffer.len() < len {
        buffer.resize(len, 0);
    }
    &mut buffer[..len]
}

fn read_block<'b>(file: &File, block: Block, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
    let (buffer, mut filled) = (room(buffer, block.len as usize), 0);
    while filled < buffer.len() {
        match read_at(file, &mut buffer[filled..], u64::from(block.offset) + filled as u64)? {
            0 => break,
            count => filled += count,
        }
    }
    Ok(&buffer[..filled])
}

struct Stoppable<'a> {
    file: File,
    stop: &'a Stop<'a>,
}

impl Read for Stoppable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.stop.is_due() {
            Err(io::ErrorKind::TimedOut.into())
        } else {
            self.file.read(buffer)
        }
    }
}
