//! Signatures of one size, as the columns of a bit matrix.
//!
//! A feature is one of its rows, and the blocks that may have it are the columns where that row is
//! set. So a plan reads only the bits that it asks about.

use crate::index::plan::Plan;
use crate::index::signature::position;
use crate::index::simd::prefetch;

/// Rows are far apart in memory. Asking for several together overlaps the waits for them.
const ROWS_AT_ONCE: usize = 12;

#[derive(Default)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    /// The first `packed_words * 64` columns, row after row.
    packed: Vec<u64>,
    packed_words: usize,
    /// Later columns, 64 to a strip and strip after strip, so that growing rearranges nothing.
    strips: Vec<u64>,
    words: usize,
    /// The last few columns, which are written together. Until then they admit everything.
    staged: Vec<Vec<u64>>,
}

impl Matrix {
    pub fn new(rows: usize) -> Self {
        Self { rows, ..Self::default() }
    }

    pub fn push(&mut self, bits: Vec<u64>) {
        if self.columns == self.words * 64 {
            self.strips.resize(self.strips.len() + self.rows, 0);
            self.words += 1;
        }
        self.staged.push(bits);
        self.columns += 1;
        if self.columns == self.words * 64 {
            self.write_staged();
        }
    }

    pub fn replace(&mut self, column: usize, bits: &[u64]) {
        if column >= self.columns - self.staged.len() {
            self.write_staged();
        }
        let shift = column % 64;
        for (row, cell) in self.cells_mut(column / 64).enumerate() {
            *cell = *cell & !(1 << shift) | (bits[row / 64] >> (row % 64) & 1) << shift;
        }
    }

    pub fn write_staged(&mut self) {
        if self.staged.is_empty() {
            return;
        }
        let staged = std::mem::take(&mut self.staged);
        let (first, squares) = ((self.columns - staged.len()) % 64, self.rows / 64);
        let mut cells = self.cells_mut(self.words - 1);
        for index in 0..squares {
            let mut square = [0; 64];
            square[first..].iter_mut().zip(&staged).for_each(|(word, bits)| *word = bits[index]);
            transpose(&mut square);
            square.into_iter().zip(&mut cells).for_each(|(word, cell)| *cell |= word);
        }
    }

    /// Whether it has grown enough to be worth packing.
    pub fn is_loose(&self) -> bool {
        self.words - self.packed_words > self.packed_words / 32
    }

    /// Make each row contiguous.
    pub fn pack(&mut self) {
        let mut packed = Vec::with_capacity(self.rows * self.words);
        for row in 0..self.rows {
            packed.extend_from_slice(self.packed_row(row));
            packed.extend(self.strips.iter().skip(row).step_by(self.rows));
        }
        (self.packed, self.packed_words, self.strips) = (packed, self.words, Vec::new());
    }

    /// Start loading the rows of the first of some parts. Doing so for every matrix before any is
    /// read overlaps the waits for them.
    pub fn prefetch(&self, parts: &[Plan]) {
        for part in parts.iter().take(ROWS_AT_ONCE) {
            if let Plan::Has(feature) = part {
                self.packed_row(position(*feature, self.rows)).iter().step_by(8).for_each(prefetch);
            }
        }
    }

    /// A bit for each column that `plan` does not rule out. Some may lie past the last.
    pub fn admit(&self, plan: &Plan) -> Vec<u64> {
        let mut words = vec![u64::MAX; self.words];
        self.narrow(plan.parts(), &mut words);
        if !self.staged.is_empty() {
            words[self.words - 1] |= u64::MAX << ((self.columns - self.staged.len()) % 64);
        }
        words
    }

    pub fn memory_bytes(&self) -> usize {
        self.rows * self.words * 8
    }

    fn packed_row(&self, row: usize) -> &[u64] {
        &self.packed[row * self.packed_words..][..self.packed_words]
    }

    /// One word of each row.
    fn cells_mut(&mut self, word: usize) -> impl Iterator<Item = &mut u64> {
        match word.checked_sub(self.packed_words) {
            Some(strip) => self.strips[strip * self.rows..][..self.rows].iter_mut().step_by(1),
            None => self.packed[word..].iter_mut().step_by(self.packed_words),
        }
    }

    /// Clear the columns that any of `parts` rules out.
    fn narrow(&self, parts: &[Plan], words: &mut [u64]) {
        let mut left: Vec<_> = (0..words.len()).collect();
        for group in parts.chunks(ROWS_AT_ONCE) {
            left.retain(|&at| words[at] != 0);
            for part in group.iter().take_while(|_| !left.is_empty()) {
                match part {
                    Plan::Has(feature) => self.and_row(position(*feature, self.rows), words, &left),
                    Plan::All(parts) => self.narrow(parts, words),
                    Plan::Any(branches) => self.narrow_by_any(branches, words),
                }
            }
        }
    }

    fn narrow_by_any(&self, branches: &[Plan], words: &mut [u64]) {
        let mut unmatched = words.to_vec();
        if words.iter().all(|&bits| bits != 0) {
            branches.iter().for_each(|branch| self.prefetch(branch.parts()));
        }
        for branch in branches {
            let mut found = unmatched.clone();
            self.narrow(branch.parts(), &mut found);
            unmatched.iter_mut().zip(found).for_each(|(bits, found)| *bits ^= found);
        }
        words.iter_mut().zip(unmatched).for_each(|(bits, unmatched)| *bits ^= unmatched);
    }

    /// Only the words at `left` may be other than zero.
    fn and_row(&self, row: usize, words: &mut [u64], left: &[usize]) {
        let (packed, later) = left.split_at(left.partition_point(|&at| at < self.packed_words));
        let cells = self.packed_row(row);
        // Until most words are out, it is fastest to read the row whole.
        if packed.len() > cells.len() / 8 {
            words.iter_mut().zip(cells).for_each(|(bits, cell)| *bits &= cell);
        } else {
            packed.iter().for_each(|&at| words[at] &= cells[at]);
        }
        for &at in later {
            words[at] &= self.strips[(at - self.packed_words) * self.rows + row];
        }
    }
}

/// Mirror a square of bits about its diagonal, by swapping ever smaller quarters.
fn transpose(square: &mut [u64; 64]) {
    #[inline(always)]
    fn swap_quarters<const HALF: usize>(square: &mut [u64; 64]) {
        let low_halves = u64::MAX / ((1 << HALF) + 1);
        for part in square.chunks_exact_mut(2 * HALF) {
            let (upper, lower) = part.split_at_mut(HALF);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let moved = (*upper >> HALF ^ *lower) & low_halves;
                (*upper, *lower) = (*upper ^ moved << HALF, *lower ^ moved);
            }
        }
    }
    swap_quarters::<32>(square);
    swap_quarters::<16>(square);
    swap_quarters::<8>(square);
    swap_quarters::<4>(square);
    swap_quarters::<2>(square);
    swap_quarters::<1>(square);
}
