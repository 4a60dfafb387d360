//! The signatures of all blocks, and which block of which file each stands for.

pub mod extract;
pub mod grams;
mod matrix;
pub mod plan;
pub mod signature;
mod simd;

use fixedbitset::FixedBitSet;

use crate::index::matrix::{Columns, Matrix};
use crate::index::plan::Plan;
use crate::index::signature::{Block, SIZES, Signature};

/// A column of one of the matrices. A file's slots form a chain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SlotId(u32);

pub const NO_SLOT: SlotId = SlotId(u32::MAX);
const COLUMN_BITS: u32 = 26;
const NO_FILE: u32 = u32::MAX;

impl SlotId {
    fn class_and_column(self) -> (usize, usize) {
        ((self.0 >> COLUMN_BITS) as usize, (self.0 & ((1 << COLUMN_BITS) - 1)) as usize)
    }
}

#[derive(Clone, Copy)]
struct Slot {
    file: u32,
    block: Block,
    next: SlotId,
}

/// The blocks whose signatures have one size.
struct SizeClass {
    matrix: Matrix,
    /// By column.
    slots: Vec<Slot>,
    free: Vec<u32>,
}

/// The places of a word's ones.
pub fn ones(word: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// The blocks that may hold a whole match, for each matrix.
pub struct Admitted(Vec<Columns>);

pub struct Index {
    classes: Vec<SizeClass>,
}

impl Default for Index {
    fn default() -> Self {
        let class = |&rows| SizeClass { matrix: Matrix::new(rows), slots: vec![], free: vec![] };
        Self { classes: SIZES.iter().map(class).collect() }
    }
}

impl Index {
    /// Returns the first slot of the file's chain.
    pub fn insert(&mut self, file: u32, signatures: Vec<Signature>) -> SlotId {
        signatures.into_iter().rfold(NO_SLOT, |next, Signature { block, size, bits }| {
            let (class, slot) = (&mut self.classes[size], Slot { file, block, next });
            let column = class.free.pop().unwrap_or(class.slots.len() as u32);
            if let Some(reused) = class.slots.get_mut(column as usize) {
                *reused = slot;
                class.matrix.replace(column as usize, &bits);
            } else {
                class.slots.push(slot);
                class.matrix.push(bits);
            }
            SlotId((size as u32) << COLUMN_BITS | column)
        })
    }

    pub fn remove(&mut self, mut id: SlotId) {
        while id != NO_SLOT {
            let (class, column) = id.class_and_column();
            self.classes[class].free.push(column as u32);
            let slot = &mut self.classes[class].slots[column];
            (slot.file, id) = (NO_FILE, slot.next);
        }
    }

    pub fn admit(&self, plan: &Plan) -> Admitted {
        self.classes.iter().for_each(|class| class.matrix.prefetch(plan));
        Admitted(self.classes.iter().map(|class| class.matrix.admit(plan)).collect())
    }

    pub fn add_files(&self, admitted: &Admitted, files: &mut FixedBitSet) {
        for (class, columns) in self.classes.iter().zip(&admitted.0) {
            let all = columns.iter().flat_map(|&(at, bits)| ones(bits).map(move |it| at * 64 + it));
            let owners = all.filter_map(|column| class.slots.get(column)).map(|slot| slot.file);
            owners.filter(|&file| file != NO_FILE).for_each(|file| files.insert(file as usize));
        }
    }

    /// The admitted blocks of one file's chain, in the file's order.
    pub fn blocks(&self, admitted: &Admitted, mut id: SlotId) -> Vec<Block> {
        let mut blocks = Vec::new();
        while id != NO_SLOT {
            let (class, column) = id.class_and_column();
            let (slot, columns) = (&self.classes[class].slots[column], &admitted.0[class]);
            let found = columns.binary_search_by_key(&(column / 64), |(word, _)| *word);
            if found.is_ok_and(|at| columns[at].1 >> (column % 64) & 1 == 1) {
                blocks.push(slot.block);
            }
            id = slot.next;
        }
        blocks
    }

    /// Clear the files that cannot hold a match even across their blocks.
    pub fn narrow_files(&self, plan: &Plan, files: &mut FixedBitSet) {
        let mut admitted = FixedBitSet::with_capacity(files.len());
        match plan {
            Plan::Has(_) => self.add_files(&self.admit(plan), &mut admitted),
            Plan::All(parts) => {
                return parts.iter().for_each(|part| self.narrow_files(part, files));
            }
            Plan::Any(parts) => {
                for part in parts {
                    let mut branch = files.clone();
                    self.narrow_files(part, &mut branch);
                    admitted.union_with(&branch);
                }
            }
        }
        files.intersect_with(&admitted);
    }

    /// Make one matrix's rows contiguous again, if one has grown much. Returns whether it did.
    pub fn pack_one(&mut self) -> bool {
        self.classes.iter_mut().for_each(|class| class.matrix.write_staged());
        let loose = self.classes.iter_mut().find(|class| class.matrix.is_loose());
        let Some(class) = loose else { return false };
        class.matrix.pack();
        class.slots.shrink_to_fit();
        true
    }

    pub fn memory_bytes(&self) -> usize {
        let bytes = |class: &SizeClass| {
            class.matrix.memory_bytes() + class.slots.capacity() * size_of::<Slot>()
        };
        self.classes.iter().map(bytes).sum()
    }
}

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
