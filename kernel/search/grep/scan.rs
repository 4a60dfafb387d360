//! Searching one file, whole or by blocks. ripgrep's searcher decides what matches.

use std::fs::File;
use std::io::{self, Read, Seek};

use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder};

use crate::fs::platform::{Stamp, as_path, open_without_blocking, read_at, regular_metadata};
use crate::index::signature::Block;
use crate::parallel::Stop;
use crate::search::files::selection::Selection;
use crate::search::grep::candidates::Hit;
use crate::search::grep::lines::Collector;
use crate::search::pattern::Pattern;
use crate::search::pattern::matcher::Compiled;

/// A file up to this size is read with one call, where ripgrep's searcher makes three or more.
const SMALL_FILE_BYTES: u64 = 256 * 1024;

/// One thread's searchers and buffer.
pub struct Scanner<'a> {
    pattern: &'a Pattern,
    selection: &'a Selection,
    /// Its own, since threads that share one wait for its cache.
    matcher: Compiled,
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
        matcher: &Compiled,
        with_context: bool,
        stop: &'a Stop<'a>,
    ) -> Self {
        let options = &pattern.options;
        let context =
            if with_context { (options.lines_before, options.lines_after) } else { (0, 0) };
        let (searchers, buffer) = Default::default();
        Self { pattern, selection, matcher: matcher.clone(), context, searchers, buffer, stop }
    }

    /// On an error, the sink keeps what came before it.
    pub fn scan(&mut self, hit: &Hit, sink: &mut Collector) -> io::Result<()> {
        let Self { pattern, ref matcher, context, .. } = *self;
        let file = open_without_blocking(as_path(&self.selection.canonical_path(&hit.place)))?;
        let (options, parts) = (&pattern.options, hit.parts.as_ref().filter(|_| context == (0, 0)));
        // A stamp vouches for the places of blocks, and for the lines that are given. Where the one
        // block is the whole file and only a count is wanted, the size is enough, and saves a call.
        let size = hit.stamp.size() as usize;
        let is_read = sink.only_counts()
            && parts.is_some_and(|it| matches!(it[..], [all] if all.len as usize == size))
            && read_at(&file, room(&mut self.buffer, size + 1), 0).is_ok_and(|count| count == size);
        let stamp = if is_read { hit.stamp } else { Stamp::of(&regular_metadata(&file)?) };
        sink.scanned.stamp = stamp;
        let parts = parts.filter(|_| stamp == hit.stamp);
        let (is_whole, is_numbered) = (parts.is_none(), !sink.only_counts());
        let slot = &mut self.searchers[usize::from(is_whole)][usize::from(is_numbered)];
        let searcher = slot.get_or_insert_with(|| {
            // Adjacent multiline matches reach the sink as one, so it cannot count them. And the
            // searcher alone knows how ripgrep treats matches in the last one's context.
            let most = options.max_count.filter(|_| options.multiline || context.1 > 0);
            SearcherBuilder::new()
                .line_number(is_numbered)
                .bom_sniffing(is_whole && options.reads_bom())
                .encoding(pattern.encoding.clone())
                .multi_line(options.multiline)
                .invert_match(options.invert)
                .max_matches(most)
                .before_context(context.0)
                .after_context(context.1)
                .heap_limit(Some(pattern.max_line_bytes))
                .build()
        });
        if is_read {
            return searcher.search_slice(matcher, &self.buffer[..size], sink);
        } else if let Some(blocks) = parts {
            for &block in blocks {
                if sink.is_full() || self.stop.is_due() {
                    break;
                }
                // A line's offset counts as if there were no BOM.
                let offset = block.offset.saturating_sub(3 * u32::from(hit.has_bom));
                sink.base = Block { offset, ..block };
                let text = read_block(&file, block, &mut self.buffer)?;
                searcher.search_slice(matcher, text, &mut *sink)?;
            }
            return Ok(());
        }
        // On Windows, a read at an offset moves the position.
        if cfg!(windows) {
            (&file).rewind()?;
        }
        let is_small = stamp.size() <= SMALL_FILE_BYTES.min(pattern.max_line_bytes as u64);
        let mut start: &[u8] = &[];
        if is_small && pattern.encoding.is_none() {
            let len = stamp.size() as usize;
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
        // A file that the caller has named is searched even if it is binary.
        searcher.set_binary_detection(match hit.place.rest.is_empty() || options.text {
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
