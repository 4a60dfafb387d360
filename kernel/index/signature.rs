//! Cutting a file into blocks of whole lines, and giving each a Bloom signature of its features.

use std::io::{self, Read};
use std::sync::LazyLock;

use memchr::{memchr, memchr_iter, memmem};

use crate::index::extract::Extractor;
use crate::index::grams::{FOLDED_TO_ASCII, Feature, NON_ASCII};
use crate::index::simd::{Job, Simd, run_fastest};

/// Smaller blocks repeat more features and so take more memory; larger ones take longer to read.
const BLOCK_BYTES: usize = 32 * 1024;
const READ_BYTES: usize = 8 * BLOCK_BYTES;
/// Rounded up to a size, this leaves half of a signature's bits set, at which each tells the most.
const BITS_PER_FEATURE: f64 = 1.2;

/// The sizes that signatures come in, each a fifth larger than the last.
pub static SIZES: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let larger = |bits: &usize| Some((bits + bits / 5).next_multiple_of(64));
    std::iter::successors(Some(256), larger).take_while(|&bits| bits < 140_000).collect()
});

/// Whole lines of a file, and how many lines come before them.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub offset: u32,
    pub len: u32,
    pub lines_before: u32,
}

pub struct Signature {
    pub block: Block,
    /// An index into `SIZES`.
    pub size: usize,
    pub bits: Vec<u64>,
}

pub struct FileSignatures {
    pub signatures: Vec<Signature>,
    /// The signatures then stop at the first NUL, as a search by lines does at the latest.
    pub is_binary: bool,
}

/// Which bit of a signature stands for a feature. Each size hashes differently, so that a rare
/// feature that shares a bit with a common one does so in one size only.
#[inline(always)]
pub fn position(feature: Feature, bits: usize) -> usize {
    let mixed = (feature ^ (bits as u32).wrapping_mul(0x2545_F491)).wrapping_mul(0x9E37_79B1);
    let hash = (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B);
    // All within 32 bits, so that a loop over it is vectorised.
    let word = ((hash >> 12) * (bits / 64) as u32) >> 20;
    (word * 64 + hash % 64) as usize
}

/// Setting a byte for each feature and then gathering them is faster than setting bits.
struct BitSetting<'a> {
    features: &'a [Feature],
    marks: &'a mut [u8],
}

impl Job for BitSetting<'_> {
    type Output = Vec<u64>;

    #[inline(always)]
    fn run(self, simd: impl Simd) -> Vec<u64> {
        let Self { features, marks } = self;
        let mut positions = [0; 256];
        for part in features.chunks(positions.len()) {
            for (out, &feature) in positions.iter_mut().zip(part) {
                *out = position(feature, marks.len()) as u32;
            }
            positions[..part.len()].iter().for_each(|&at| marks[at as usize] = 1);
        }
        let mut bits = vec![0; marks.len() / 64];
        for (word, marks) in bits.iter_mut().zip(marks.as_chunks().0) {
            *word = simd.find(marks, 1);
        }
        bits
    }
}

/// One thread's buffers.
pub struct SignatureBuilder {
    text: Vec<u8>,
    extractor: Extractor,
    marks: Vec<u8>,
}

impl SignatureBuilder {
    pub fn new() -> Self {
        Self { text: Vec::new(), extractor: Extractor::new(), marks: Vec::new() }
    }

    /// None for UTF-16, whose bytes are not the text that is searched.
    pub fn sign(&mut self, mut file: impl Read) -> io::Result<Option<FileSignatures>> {
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        text.reserve(READ_BYTES + 2 * BLOCK_BYTES);
        self.extractor.start_file();
        let mut signed = FileSignatures { signatures: Vec::new(), is_binary: false };
        let mut block = Block::default();
        let mut ended = false;
        while !ended {
            let held = text.len();
            let wanted = READ_BYTES.max(held);
            ended = file.by_ref().take(wanted as u64).read_to_end(&mut text)? < wanted;
            let mut start = 0;
            if held == 0 && block.offset == 0 {
                match text[..] {
                    [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return Ok(None),
                    [0xEF, 0xBB, 0xBF, ..] => (start, block.offset) = (3, 3),
                    _ => {}
                }
            }
            if let Some(nul) = memchr(0, &text[held..]) {
                text.truncate(held + nul);
                (signed.is_binary, ended) = (true, true);
            }
            while let Some(len) = next_block_len(&text[start..], ended) {
                let lines = &text[start..start + len];
                block.len = len.try_into().map_err(io::Error::other)?;
                signed.signatures.push(self.sign_block(block, lines));
                block.offset =
                    block.offset.checked_add(block.len).ok_or(io::ErrorKind::FileTooLarge)?;
                block.lines_before += memchr_iter(b'\n', lines).count() as u32;
                start += len;
            }
            text.drain(..start);
        }
        self.text = text;
        Ok(Some(signed))
    }

    fn sign_block(&mut self, block: Block, text: &[u8]) -> Signature {
        let features = self.extractor.extract(text);
        let wanted = (features.len() as f64 * BITS_PER_FEATURE) as usize;
        let has =
            |odd: &char| memmem::find(text, odd.encode_utf8(&mut [0; 4]).as_bytes()).is_some();
        if features.ends_with(&NON_ASCII) && FOLDED_TO_ASCII.iter().any(has) {
            return Signature { block, size: 0, bits: vec![u64::MAX; SIZES[0] / 64] };
        }
        let size = SIZES.partition_point(|&bits| bits < wanted).min(SIZES.len() - 1);
        self.marks.clear();
        self.marks.resize(SIZES[size], 0);
        let bits = run_fastest(BitSetting { features, marks: &mut self.marks });
        Signature { block, size, bits }
    }
}

/// None if `text` is empty, or if more must be read to reach the end of a line.
fn next_block_len(text: &[u8], ended: bool) -> Option<usize> {
    // A short remainder stays with the block before it.
    if ended && text.len() < BLOCK_BYTES + BLOCK_BYTES / 4 {
        return Some(text.len()).filter(|&len| len > 0);
    }
    let line_end = memchr(b'\n', text.get(BLOCK_BYTES..)?).map(|at| BLOCK_BYTES + at + 1);
    line_end.or(ended.then_some(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_whole_lines_and_cover_the_file() {
        let text = format!("\u{feff}{}{}\nend", "a line\n".repeat(90_000), "x".repeat(700_000));
        let signed = SignatureBuilder::new().sign(text.as_bytes()).unwrap().unwrap();
        let mut offset = 3;
        for Signature { block, .. } in &signed.signatures {
            assert_eq!(block.offset as usize, offset);
            assert_eq!(block.lines_before as usize, text[..offset].matches('\n').count());
            offset += block.len as usize;
            assert!(text[..offset].ends_with('\n') || offset == text.len());
        }
        assert_eq!(offset, text.len());
    }
}
