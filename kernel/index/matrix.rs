//! Signatures of one size, as the columns of a bit matrix.
//!
//! A feature is one of its rows, and the blocks that may have it are the columns where that row is
//! set. So a plan reads only the bits that it asks about.

use crate::index::plan::Plan;
use crate::index::signature::position;
use crate::index::simd::prefetch;

/// Rows are far apart in memory. Asking for several together overlaps the waits for them.
const ROWS_AT_ONCE: usize = 12;

/// Columns by the 64, as a word's index and its bits. In order, and with no word of zero.
pub type Columns = Vec<(usize, u64)>;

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

fn parts_of(plan: &Plan) -> &[Plan] {
    if let Plan::All(parts) = plan { parts } else { std::slice::from_ref(plan) }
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

    /// Start loading the rows that `admit` reads first. Doing so for every matrix before any is
    /// read overlaps the waits for them.
    pub fn prefetch(&self, plan: &Plan) {
        for part in parts_of(plan).iter().take(ROWS_AT_ONCE) {
            if let Plan::Has(feature) = part {
                self.packed_row(position(*feature, self.rows)).iter().step_by(8).for_each(prefetch);
            }
        }
    }

    /// The columns that `plan` does not rule out. Some may lie past the last.
    pub fn admit(&self, plan: &Plan) -> Columns {
        let parts = parts_of(plan);
        // Until most columns are out, it is fastest to read rows whole.
        let mut words = vec![u64::MAX; self.words];
        let mut read = 0;
        while let Some(Plan::Has(feature)) = parts.get(read).filter(|_| read < ROWS_AT_ONCE) {
            let row = position(*feature, self.rows);
            let (packed, later) = words.split_at_mut(self.packed_words);
            packed.iter_mut().zip(self.packed_row(row)).for_each(|(bits, cell)| *bits &= cell);
            for (strip, bits) in later.iter_mut().enumerate() {
                *bits &= self.strips[strip * self.rows + row];
            }
            read += 1;
        }
        let mut columns = words.into_iter().enumerate().filter(|(_, bits)| *bits != 0).collect();
        self.narrow_by_all(&parts[read..], &mut columns);
        if !self.staged.is_empty() {
            let staged = u64::MAX << ((self.columns - self.staged.len()) % 64);
            match columns.last_mut() {
                Some((word, bits)) if *word == self.words - 1 => *bits |= staged,
                _ => columns.push((self.words - 1, staged)),
            }
        }
        columns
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

    #[inline(always)]
    fn cell(&self, row: usize, word: usize) -> u64 {
        match word.checked_sub(self.packed_words) {
            Some(strip) => self.strips[strip * self.rows + row],
            None => self.packed[row * self.packed_words + word],
        }
    }

    /// Drop the columns that every branch rules out.
    fn narrow_by_any(&self, branches: &[Plan], columns: &mut Columns) {
        let allowed = columns.clone();
        columns.iter_mut().for_each(|(_, bits)| *bits = 0);
        for branch in branches {
            let (mut found, mut kept) = (allowed.clone(), columns.iter_mut());
            self.narrow_by_all(parts_of(branch), &mut found);
            for (word, bits) in found {
                kept.find(|(it, _)| *it == word).expect("a branch only drops words").1 |= bits;
            }
        }
        columns.retain(|(_, bits)| *bits != 0);
    }

    fn narrow_by_all(&self, parts: &[Plan], columns: &mut Columns) {
        for group in parts.chunks(ROWS_AT_ONCE) {
            if columns.is_empty() {
                break;
            }
            let (mut rows, mut count) = ([0; ROWS_AT_ONCE], 0);
            for part in group {
                if let Plan::Has(feature) = part {
                    rows[count] = position(*feature, self.rows);
                    count += 1;
                }
            }
            for (word, bits) in columns.iter_mut() {
                *bits = rows[..count].iter().fold(*bits, |bits, &row| bits & self.cell(row, *word));
            }
            columns.retain(|(_, bits)| *bits != 0);
            for part in group {
                match part {
                    Plan::All(parts) => self.narrow_by_all(parts, columns),
                    Plan::Any(parts) if !columns.is_empty() => self.narrow_by_any(parts, columns),
                    _ => {}
                }
            }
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
