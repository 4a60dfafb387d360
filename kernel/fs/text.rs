//! A file's text as ripgrep decodes it.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memrchr};

use crate::fs::platform::{Stamp, as_path, open_file, read_at};

pub const CHUNK_BYTES: usize = 256 * 1024;

/// Passes on a file's text in whole lines, as far as they fit the buffer. None if it is binary.
pub fn read_text(
    path: &[u8],
    buffer: &mut [u8],
    gives_up: impl Fn() -> bool,
    mut visit: impl FnMut(&[u8]),
) -> io::Result<Option<Stamp>> {
    let (file, metadata) = open_file(as_path(path))?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    let decoder = decoder.utf8_passthru(true).strip_bom(true);
    let mut reader = decoder.build_with_buffer(file, [0; 4096])?;
    let mut held = 0;
    loop {
        let count = reader.read(&mut buffer[held..])?;
        if memchr(0, &buffer[held..held + count]).is_some() {
            return Ok(None);
        }
        held += count;
        if count == 0 {
            visit(&buffer[..held]);
            return Ok(Some(Stamp::of(&metadata)));
        }
        if held == buffer.len() {
            let end = memrchr(b'\n', buffer).map_or(held, |at| at + 1);
            visit(&buffer[..end]);
            buffer.copy_within(end.., 0);
            held -= end;
            if gives_up() {
                return Ok(Some(Stamp::of(&metadata)));
            }
        }
    }
}

/// How many bytes of text a file has; None if it is binary. A file that is known to be text is not
/// UTF-16 either, so only its start is read.
pub fn count_text(path: &[u8], known_text: bool) -> io::Result<Option<u64>> {
    if known_text {
        let ((file, metadata), mut start) = (open_file(as_path(path))?, [0; 3]);
        read_at(&file, &mut start, 0)?;
        let mark = if start == *b"\xEF\xBB\xBF" { 3 } else { 0 };
        return Ok(Some(metadata.len().saturating_sub(mark)));
    }
    let (mut size, buffer) = (0, &mut vec![0; CHUNK_BYTES / 4]);
    let stamp = read_text(path, buffer, || false, |text| size += text.len() as u64)?;
    Ok(stamp.map(|_| size))
}
