//! What is known of each resident file: its stamp, and whether it is indexed.
//!
//! A file is ruled out of a search only while it is in `indexed`. Any change takes it out.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fixedbitset::FixedBitSet;
use slab::Slab;

use crate::fs::platform::Stamp;
use crate::index::plan::{EVERYTHING, Plan};
use crate::index::signature::{Block, FileSignatures};
use crate::index::{Admitted, Index, NO_SLOT, SlotId};
use crate::tree::visibility::Visibility;

static CLOCK: AtomicU64 = AtomicU64::new(1);

pub fn tick() -> u64 {
    CLOCK.fetch_add(1, Relaxed)
}

pub struct File {
    pub stamp: Stamp,
    pub dir: u32,
    /// Its place among the directory's entries.
    pub position: u32,
    /// Changes with the file, so that a reading begun before the change is thrown away.
    /// It is never zero, which leaves the slab a value to mark its free places with.
    pub version: NonZeroU32,
    first_slot: SlotId,
}

#[derive(Default)]
pub struct Catalog {
    pub files: Slab<File>,
    pub index: Index,
    pub indexed: FixedBitSet,
    pub visible: FixedBitSet,
    /// Visible and hidden files that are not indexed, so that every search reads them.
    pub direct: FixedBitSet,
    /// Those of `direct` that have not been tried yet.
    pub pending: FixedBitSet,
    /// Visible and hidden files with another name, through which a write sends no event here.
    pub linked: FixedBitSet,
    binary: FixedBitSet,
    /// By id, how many bytes of an indexed file are searched. Zero for a binary one.
    pub text_bytes: Vec<u32>,
    /// How many visible files were last modified in each second.
    pub modified_in: HashMap<i64, u32>,
    /// Changes with any file that is not ignored, and is never the same in two catalogs.
    pub clock: u64,
}

pub type Reading = (Stamp, FileSignatures);

/// The files that a search must read, apart from those that are ignored.
pub struct Candidates {
    pub files: FixedBitSet,
    /// None if they must be read whole.
    blocks: Option<Admitted>,
}

impl Catalog {
    pub fn add(&mut self, stamp: Stamp, dir: u32) -> u32 {
        let file = File { stamp, dir, position: 0, version: NonZeroU32::MIN, first_slot: NO_SLOT };
        let id = self.files.insert(file);
        if id >= self.indexed.len() {
            let Self { indexed, visible, direct, pending, linked, binary, .. } = self;
            for set in [indexed, visible, direct, pending, linked, binary] {
                set.grow(id + 4096);
            }
            self.text_bytes.resize(id + 4096, 0);
        }
        id as u32
    }

    pub fn remove(&mut self, id: u32) {
        self.set_visibility(id, Visibility::Ignored);
        self.files.remove(id as usize);
    }

    pub fn stamp(&self, id: u32) -> Stamp {
        self.files[id as usize].stamp
    }

    pub fn visibility(&self, id: u32) -> Visibility {
        match id as usize {
            id if self.visible[id] => Visibility::Visible,
            id if self.indexed[id] || self.direct[id] => Visibility::Hidden,
            _ => Visibility::Ignored,
        }
    }

    pub fn mark_changed(&mut self, id: u32, stamp: Stamp) {
        let visibility = self.visibility(id);
        self.set_visibility(id, Visibility::Ignored);
        self.files[id as usize].stamp = stamp;
        self.set_visibility(id, visibility);
    }

    /// Give each file that has just gained a name the stamp seen under that name, by inode.
    /// A new link sends an event for the new name only.
    pub fn share_stamps(&mut self, linked: &HashMap<u64, Stamp>) {
        let unlinked = self.files.iter().filter(|(_, file)| !file.stamp.is_linked());
        let same_files =
            unlinked.filter_map(|(id, file)| Some((id as u32, *linked.get(&file.stamp.inode)?)));
        for (id, stamp) in same_files.collect::<Vec<_>>() {
            self.mark_changed(id, stamp);
        }
    }

    /// Ignored files are not indexed.
    pub fn set_visibility(&mut self, id: u32, visibility: Visibility) {
        if self.visibility(id) == visibility {
            return;
        }
        let id = id as usize;
        let file = &mut self.files[id];
        self.clock = tick();
        file.version = NonZeroU32::MIN.saturating_add(self.clock as u32);
        self.index.remove(std::mem::replace(&mut file.first_slot, NO_SLOT));
        self.indexed.remove(id);
        self.binary.remove(id);
        let is_wanted = visibility != Visibility::Ignored;
        self.direct.set(id, is_wanted);
        self.pending.set(id, is_wanted);
        self.linked.set(id, is_wanted && file.stamp.is_linked());
        let is_visible = visibility == Visibility::Visible;
        if self.visible[id] != is_visible {
            self.visible.set(id, is_visible);
            let second = file.stamp.mtime_ns.div_euclid(1_000_000_000);
            let count = self.modified_in.entry(second).or_default();
            *count = if is_visible { *count + 1 } else { *count - 1 };
            if *count == 0 {
                self.modified_in.remove(&second);
            }
        }
    }

    /// Record a reading of the file. With None it stays outside the index until it changes.
    pub fn commit(&mut self, id: u32, version: NonZeroU32, reading: Option<Reading>) {
        if self.files.get(id as usize).is_none_or(|file| file.version != version) {
            return;
        }
        if let Some((stamp, signed)) = reading {
            self.mark_changed(id, stamp);
            let bytes = signed.signatures.iter().map(|signature| signature.block.len).sum();
            self.text_bytes[id as usize] = if signed.is_binary { 0 } else { bytes };
            self.files[id as usize].first_slot = self.index.insert(id, signed.signatures);
            self.indexed.insert(id as usize);
            self.direct.remove(id as usize);
            self.binary.set(id as usize, signed.is_binary);
        }
        self.pending.remove(id as usize);
    }

    pub fn candidates(&self, plan: &Plan, multiline: bool, with_binary: bool) -> Candidates {
        let mut files = self.direct.clone();
        if multiline || *plan == EVERYTHING {
            let mut admitted = self.indexed.clone();
            self.index.narrow_files(plan, &mut admitted);
            files.union_with(&admitted);
            // A multiline search can report matches that follow a NUL.
            files.union_with(&self.binary);
            return Candidates { files, blocks: None };
        }
        let blocks = self.index.admit(plan);
        self.index.add_files(&blocks, &mut files);
        if with_binary {
            files.union_with(&self.binary);
        }
        Candidates { files, blocks: Some(blocks) }
    }

    /// None if it is not indexed.
    pub fn is_binary(&self, id: u32) -> Option<bool> {
        self.indexed[id as usize].then(|| self.binary[id as usize])
    }

    /// The only parts of a candidate that can match while it has its stamp. None for all of it.
    pub fn parts(&self, candidates: &Candidates, id: u32) -> Option<Vec<Block>> {
        // Where ripgrep gives up on a binary file depends on reading it from the start.
        let admitted = candidates.blocks.as_ref().filter(|_| self.is_binary(id) == Some(false))?;
        Some(self.index.blocks(admitted, self.files[id as usize].first_slot))
    }

    /// For an indexed text file, whose blocks cover all else.
    pub fn has_bom(&self, id: u32) -> bool {
        self.stamp(id).size() == u64::from(self.text_bytes[id as usize]) + 3
    }
}

#[cfg(test)]
mod tests;
