//! Collecting the distinct features of a text. This is the indexer's inner loop.
//!
//! It yields at least what `grams::features_of` does, and may yield a few more at the text's ends.
//! Each step is a pass of its own over a small buffer, with no branch that depends on the text.

use crate::index::grams::{
    Feature, GAP, GRAM_FEATURES, LONGEST_FEATURE, NO_FEATURE, NON_ASCII, UNDERSCORE, WIDE,
    gram_features, joint, joint_features, symbol, wide_features, wide_run,
};
use crate::index::simd::{Job, LANES, Lanes, Simd, run_fastest};

const CARRIED: usize = LONGEST_FEATURE;
/// Small enough for the buffers to stay in the nearest cache.
const PADDED: usize = 1024;
const CHUNK: usize = PADDED - CARRIED;
const RECENT_BITS: u32 = 14;

type Buffer = [u32; PADDED + LANES];

pub struct Extractor {
    /// The end of the text before, a chunk, and gaps.
    symbols: Box<[u8; PADDED + 64]>,
    recent: Box<Recent>,
    grams: Box<Buffer>,
    joints: Box<Buffer>,
    /// Only ever grows, so that it need not be cleared.
    features: Vec<Feature>,
}

/// The last value seen with each hash, which drops most repeats at little cost. None is zero.
struct Recent {
    table: [u32; 1 << RECENT_BITS],
    bits: u32,
    scratch: Buffer,
}

impl Recent {
    /// A short text uses only part of the table.
    fn clear(&mut self, text_len: usize) {
        self.bits = (text_len.max(1).ilog2() + 2).min(RECENT_BITS);
        self.table[..1 << self.bits].fill(0);
    }

    /// Returns whether it was new.
    fn insert(&mut self, value: u32) -> bool {
        std::mem::replace(&mut self.table[place(value, self.bits) as usize], value) != value
    }

    /// Move those of the first `len` values that are new to the front, and count them.
    #[inline(always)]
    fn keep_new(&mut self, simd: impl Simd, values: &mut Buffer, len: usize) -> usize {
        let Self { table, bits, scratch } = self;
        let (bits, Some(&last)) = (*bits, values[..len].last()) else { return 0 };
        values[len..len + LANES].fill(last);
        let len = len.next_multiple_of(LANES).min(PADDED);
        for at in (0..len).step_by(LANES) {
            scratch[at..at + LANES].copy_from_slice(&lanes(values, at).map(|it| place(it, bits)));
        }
        let groups = scratch[..len].as_chunks_mut::<LANES>().0.iter_mut();
        for (places, values) in groups.zip(values.as_chunks::<LANES>().0) {
            for (place, &value) in places.iter_mut().zip(values) {
                *place = std::mem::replace(&mut table[*place as usize % (1 << RECENT_BITS)], value);
            }
        }
        let mut kept = 0;
        for at in (0..len).step_by(LANES) {
            let group = lanes(values, at);
            kept = simd.append(values, kept, group, simd.differing(group, lanes(scratch, at)));
        }
        kept
    }
}

#[inline(always)]
fn place(value: u32, bits: u32) -> u32 {
    value.wrapping_mul(0x9E37_79B1) >> (32 - bits)
}

#[inline(always)]
fn lanes(values: &[u32], at: usize) -> Lanes {
    *values[at..].first_chunk().expect("padded")
}

struct Extraction<'e, 't>(&'e mut Extractor, &'t [u8]);

impl<'e> Job for Extraction<'e, '_> {
    type Output = &'e [Feature];

    #[inline(always)]
    fn run(self, simd: impl Simd) -> Self::Output {
        let Self(extractor, text) = self;
        extractor.recent.clear(text.len());
        let mut held = 0;
        for chunk in text.chunks(CHUNK) {
            held = extractor.add_chunk(simd, chunk, held);
        }
        if !text.is_ascii() {
            extractor.features.truncate(held);
            extractor.add_wide::<1>(text);
            extractor.add_wide::<2>(text);
            extractor.features.extend(NON_ASCII);
            held = extractor.features.len();
        }
        &extractor.features[..held]
    }
}

impl Extractor {
    pub fn new() -> Self {
        let buffer = [0; PADDED + LANES];
        Self {
            symbols: Box::new([GAP; PADDED + 64]),
            recent: Box::new(Recent { table: [0; 1 << RECENT_BITS], bits: 0, scratch: buffer }),
            grams: Box::new(buffer),
            joints: Box::new(buffer),
            features: Vec::new(),
        }
    }

    /// Until then each text runs on from the last, since a multiline match may span blocks.
    pub fn start_file(&mut self) {
        self.symbols[..CARRIED].fill(GAP);
    }

    /// The features of a text, few of them twice.
    pub fn extract(&mut self, text: &[u8]) -> &[Feature] {
        run_fastest(Extraction(self, text))
    }

    /// Takes and returns how many features are held.
    #[inline(always)]
    fn add_chunk(&mut self, simd: impl Simd, chunk: &[u8], mut held: usize) -> usize {
        let (grams, joints) = self.collect_windows(simd, chunk);
        let grams = self.recent.keep_new(simd, &mut self.grams, grams);
        let joints = self.recent.keep_new(simd, &mut self.joints, joints);
        let room = held + GRAM_FEATURES * grams + 2 * joints + LANES;
        if self.features.len() < room {
            self.features.resize(room, 0);
        }
        let features = &mut self.features[..];
        // Four gaps have no feature.
        self.grams[grams..grams + LANES].fill(0);
        for group in self.grams[..grams.next_multiple_of(LANES)].as_chunks::<LANES>().0 {
            let mut kinds = [[NO_FEATURE; LANES]; GRAM_FEATURES];
            for (lane, gram) in (*group).into_iter().enumerate() {
                for (kind, feature) in gram_features(gram).into_iter().enumerate() {
                    kinds[kind][lane] = feature;
                }
            }
            for kind in kinds {
                held = simd.append(features, held, kind, simd.differing(kind, [NO_FEATURE; LANES]));
            }
        }
        for (pair, &joint) in
            features[held..].as_chunks_mut().0.iter_mut().zip(&self.joints[..joints])
        {
            *pair = joint_features(joint);
        }
        held + 2 * joints
    }

    /// Returns how many grams and joints it has put in their buffers.
    #[inline(always)]
    fn collect_windows(&mut self, simd: impl Simd, chunk: &[u8]) -> (usize, usize) {
        let (symbols, grams, joints) = (&mut *self.symbols, &mut *self.grams, &mut *self.joints);
        let end = CARRIED + chunk.len();
        let words = end.div_ceil(64);
        for (out, &byte) in symbols[CARRIED..end].iter_mut().zip(chunk) {
            *out = symbol(byte);
        }
        symbols[end..(words + 1) * 64].fill(GAP);
        let (mut gram_count, mut joint_count) = (0, 0);
        for word in 0..words {
            let near: &[u8; 128] = symbols[word * 64..].first_chunk().expect("padded");
            // Bit n of each says whether the symbol 0, 1, 2, 3 or 4 places after n is no gap.
            let [a, b, c, d, e] = find_ahead(simd, near, [GAP, UNDERSCORE]).map(|gaps| !gaps);
            let wide = find_ahead(simd, near, [WIDE]);
            let is_gram =
                ((a & b & (c | d)) | (c & d & (a | b))) & !(wide[0] | wide[1] | wide[2] | wide[3]);
            let is_joint = (b & !c & d) | (c & !d & e);
            for at in (0..64).step_by(LANES) {
                let first = simd.windows(near[at..].first_chunk().expect("padded"));
                let last = simd.windows(near[at + 2..].first_chunk().expect("padded"));
                let names = std::array::from_fn(|lane| joint(first[lane], last[lane]));
                gram_count = simd.append(grams, gram_count, first, (is_gram >> at) as u8);
                joint_count = simd.append(joints, joint_count, names, (is_joint >> at) as u8);
            }
        }
        symbols.copy_within(end - CARRIED..end, 0);
        (gram_count, joint_count)
    }

    /// No run spans two blocks, since a block ends with a line.
    fn add_wide<const COUNT: usize>(&mut self, text: &[u8]) {
        self.recent.clear(text.len());
        for (part, bytes) in text.chunks(64).enumerate().filter(|(_, bytes)| !bytes.is_ascii()) {
            let starts = part * 64..part * 64 + bytes.len();
            for run in starts.filter_map(|at| wide_run(&text[at..], COUNT)) {
                if self.recent.insert(run) {
                    self.features.extend(wide_features(run, COUNT));
                }
            }
        }
    }
}

/// Bit n of the k-th says whether the symbol k places after n is one of `wanted`.
#[inline(always)]
fn find_ahead<const N: usize>(simd: impl Simd, near: &[u8; 128], wanted: [u8; N]) -> [u64; 5] {
    let (mut here, mut next) = (0, 0);
    for symbol in wanted {
        here |= simd.find(near.first_chunk().expect("half"), symbol);
        next |= simd.find(near.last_chunk().expect("half"), symbol);
    }
    [0, 1, 2, 3, 4].map(|by| ((u128::from(next) << 64 | u128::from(here)) >> by) as u64)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::index::grams::{features_of, normalize_byte};
    use crate::index::simd::Portable;
    use crate::index::testing::Random;

    #[test]
    fn every_instruction_set_yields_what_the_planner_can_ask_for_and_little_else() {
        let pieces =
            ["a", "b", "c", "X", "Y", "Z", "0", "9", " ", "_", "\n", "é", "文", "档", "説"];
        let mut random = Random(1);
        for len in (0..200).chain((CHUNK / 2..CHUNK).step_by(3)).chain([10 * CHUNK]) {
            let text: String = (0..len).map(|_| pieces[random.below(pieces.len())]).collect();
            let cut = text.bytes().take(len).rposition(|byte| byte == b'\n').map_or(0, |at| at + 1);
            let (mut fast, mut portable) = (Extractor::new(), Extractor::new());
            let mut found = BTreeSet::new();
            for block in [&text.as_bytes()[..cut], &text.as_bytes()[cut..]] {
                let features = fast.extract(block);
                assert_eq!(features, Extraction(&mut portable, block).run(Portable));
                found.extend(features.iter().copied());
            }
            let normalized: Vec<_> = text.bytes().map(normalize_byte).collect();
            let wanted = BTreeSet::from_iter(features_of(&normalized));
            assert!(found.is_superset(&wanted), "{len} characters");
            assert!(found.len() <= wanted.len() + 40, "{len} characters");
        }
    }

    #[test]
    fn repeats_are_dropped() {
        let mut extractor = Extractor::new();
        let count = extractor.extract("some_word 文档\n".repeat(3000).as_bytes()).len();
        assert!(count < 150, "{count}");
    }
}
