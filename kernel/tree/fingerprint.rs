//! A few bits about a name, which rule it out of most globs and fuzzy searches unread.

#[derive(Clone, Copy)]
pub struct NameFingerprint {
    /// Which characters it has, roughly and without case.
    pub letters: u32,
    /// Its last four bytes, the last of them lowest.
    pub tail: u32,
}

impl NameFingerprint {
    pub fn of(name: &[u8]) -> Self {
        Self { letters: letters(name), tail: tail(name) }
    }
}

pub fn letters(name: &[u8]) -> u32 {
    let bit = |byte: &u8| match byte.to_ascii_lowercase() {
        letter @ b'a'..=b'z' => 1 << (letter - b'a'),
        digit @ b'0'..=b'9' => 1 << (26 + digit % 5),
        0x80.. => 1 << 31,
        _ => 0,
    };
    name.iter().map(bit).fold(0, |all, one| all | one)
}

pub fn tail(name: &[u8]) -> u32 {
    name[name.len().saturating_sub(4)..].iter().fold(0, |tail, &byte| tail << 8 | u32::from(byte))
}

/// A Bloom filter of the endings of a directory's files.
#[derive(Clone, Copy, Default)]
pub struct SuffixFilter([u64; 4]);

impl SuffixFilter {
    /// What a directory must have for one of its names to end in `end`.
    pub fn of(end: &[u8]) -> Self {
        let mut suffixes = Self::default();
        for len in [2, 4].into_iter().filter(|&len| len <= end.len()) {
            let bit = tail(&end[end.len() - len..]).wrapping_mul(0x9E37_79B1) as usize >> 24;
            suffixes.0[bit / 64] |= 1 << (bit % 64);
        }
        suffixes
    }

    pub fn add(&mut self, name: &[u8]) {
        self.0.iter_mut().zip(Self::of(name).0).for_each(|(word, more)| *word |= more);
    }

    #[inline]
    pub fn has_all(&self, wanted: &Self) -> bool {
        self.0.iter().zip(wanted.0).fold(0, |lacking, (word, bits)| lacking | bits & !word) == 0
    }
}
