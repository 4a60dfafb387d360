//! The resident directories, and whether each entry is ignored.
//!
//! A directory is listed or not. A search walks an unlisted one live, so unlisting is always safe.

pub mod catalog;
pub mod fingerprint;
pub mod indexer;
pub mod links;
pub mod refresh;
pub mod visibility;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use slab::Slab;

use crate::fs::evidence::Evidence;
use crate::fs::listing::Item;
use crate::fs::platform::{Stamp, below, join, split_name};
use crate::fs::rules::{Layer, OuterIgnoreRules, Rules, Verdict};
use crate::tree::catalog::{Catalog, tick};
use crate::tree::fingerprint::{NameFingerprint, SuffixFilter};
use crate::tree::visibility::Visibility;

pub const ROOT: u32 = 0;

#[derive(Clone, Copy)]
pub struct Entry {
    start: u32,
    len: u16,
    pub is_dir: bool,
    pub is_hidden: bool,
    pub verdict: Verdict,
    /// Into the directories or into the catalog's files.
    pub id: u32,
    pub fingerprint: NameFingerprint,
}

pub struct Contents {
    names: Box<[u8]>,
    pub entries: Box<[Entry]>,
    pub layer: Option<Arc<Layer>>,
    pub rules: Rules,
}

impl Contents {
    pub fn name(&self, entry: &Entry) -> &[u8] {
        &self.names[entry.start as usize..][..usize::from(entry.len)]
    }

    pub fn named_entries(&self) -> impl Iterator<Item = (&[u8], &Entry)> {
        self.entries.iter().map(|entry| (self.name(entry), entry))
    }
}

pub struct Dir {
    /// From the root.
    pub path: Box<[u8]>,
    pub parent: u32,
    depth: u32,
    pub visibility: Visibility,
    pub contents: Option<Contents>,
    pub stamp: DirStamp,
}

/// Lets a sweep tell, without listing a directory, that it has the same entries.
#[derive(Clone, Copy, PartialEq)]
pub enum DirStamp {
    Unknown,
    /// Its file system may leave the stamp as it is.
    Unreliable,
    /// Taken just before it was listed, and old enough to change with its next entry.
    Settled(Stamp),
}

pub struct ListedDir {
    pub entries: Vec<ListedEntry>,
    pub has_links: bool,
    pub layer: Option<Arc<Layer>>,
}

/// An entry as just read from the disk.
pub struct ListedEntry {
    /// With a stamp if it is a file that is new or has changed.
    pub item: Item,
    pub verdict: Verdict,
    /// Its id, if it was there before.
    pub known: Option<u32>,
}

#[derive(Default)]
pub struct Tree {
    pub root: Vec<u8>,
    pub dirs: Slab<Dir>,
    pub catalog: Catalog,
    /// By directory id, and apart from the directories so that they are read in one pass.
    pub suffixes: Vec<SuffixFilter>,
    by_path: HashMap<Box<[u8]>, u32>,
    /// The directories that have an ignored file.
    pub dirs_with_ignored_files: FixedBitSet,
    /// The directories that have a symbolic link.
    pub dirs_with_links: BTreeSet<u32>,
    /// Visible ones first, then shallow ones.
    unlisted: BTreeSet<(Visibility, u32, u32)>,
    /// Directories whose rules can change without an event.
    pub unwatched_rules: HashSet<u32>,
    pub outer_rules: OuterIgnoreRules,
    /// For those rules and the outer ones.
    rule_evidence: Evidence,
    root_rules: Rules,
    /// Directories that were unlisted or removed since the caller last asked.
    pub dropped: Vec<Box<[u8]>>,
    name_bytes: usize,
    /// Differs between trees, and changes whenever their entries or ignore rules may have.
    pub names_clock: u64,
}

impl Tree {
    pub fn new(root: Vec<u8>) -> Self {
        let outer_rules = OuterIgnoreRules::read(&root, &Evidence::default());
        let root_rules = Rules::new(&outer_rules, &root);
        let mut tree =
            Self { root, outer_rules, root_rules, names_clock: tick(), ..Self::default() };
        tree.add_dir(Vec::new(), ROOT, 0);
        tree.set_dir_visibility(ROOT, Visibility::Visible);
        tree
    }

    pub fn dir(&self, id: u32) -> &Dir {
        &self.dirs[id as usize]
    }

    pub fn find_dir(&self, path: &[u8]) -> Option<u32> {
        self.by_path.get(path).copied()
    }

    pub fn is_listed(&self, path: &[u8]) -> bool {
        self.find_dir(path).is_some_and(|id| self.dir(id).contents.is_some())
    }

    pub fn find_absolute(&self, path: &[u8]) -> Option<u32> {
        self.find_dir(below(&self.root, path)?)
    }

    /// Whether it is known that no repository starts between the root and this file.
    pub fn is_outside_inner_repositories(&self, file: &[u8]) -> bool {
        let Some(path) = below(&self.root, file) else { return false };
        let is_plain = |mut id| loop {
            match &self.dir(id).contents {
                _ if id == ROOT => return true,
                // A repository's rules are among those that can change without an event.
                Some(_) if !self.unwatched_rules.contains(&id) => id = self.dir(id).parent,
                _ => return false,
            }
        };
        self.find_dir(split_name(path).0).is_some_and(is_plain)
    }

    pub fn absolute(&self, id: u32) -> Vec<u8> {
        join(&self.root, &self.dir(id).path)
    }

    pub fn file_path(&self, id: u32) -> Vec<u8> {
        let file = &self.catalog.files[id as usize];
        let contents = self.dir(file.dir).contents.as_ref().expect("a file's directory is listed");
        join(&self.absolute(file.dir), contents.name(&contents.entries[file.position as usize]))
    }

    /// The rules that reach a directory from above.
    pub fn inherited_rules(&self, id: u32) -> &Rules {
        match &self.dir(self.dir(id).parent).contents {
            Some(parent) if id != ROOT => &parent.rules,
            _ => &self.root_rules,
        }
    }

    pub fn unlisted_among(&self, kinds: RangeInclusive<Visibility>) -> impl Iterator<Item = u32> {
        let keys = (*kinds.start(), 0, 0)..=(*kinds.end(), u32::MAX, u32::MAX);
        self.unlisted.range(keys).map(|key| key.2)
    }

    /// The directories on the way to any of `ends`, these included.
    pub fn with_ancestors(&self, ends: impl Iterator<Item = u32>) -> FixedBitSet {
        let mut relevant_dirs = FixedBitSet::with_capacity(self.dirs.capacity());
        for mut id in ends {
            while !relevant_dirs.put(id as usize) && id != ROOT {
                id = self.dir(id).parent;
            }
        }
        relevant_dirs
    }

    pub fn listed_count(&self) -> usize {
        self.dirs.len() - self.unlisted.len()
    }

    pub fn memory_bytes(&self) -> usize {
        // A directory's share covers its path, kept twice, and its place in the tables.
        let per_file = size_of::<Entry>() + size_of::<crate::tree::catalog::File>();
        let tables = self.catalog.files.len() * per_file + self.dirs.len() * 320;
        tables + self.name_bytes + self.catalog.index.memory_bytes()
    }

    pub fn set_outer_rules(&mut self, outer_rules: OuterIgnoreRules) {
        self.root_rules = Rules::new(&outer_rules, &self.root);
        self.outer_rules = outer_rules;
        self.reapply_rules(ROOT);
    }

    /// Replace a directory's entries. If its rules have changed, `reapply_rules` must follow.
    pub fn list(&mut self, id: u32, ListedDir { entries: listed, has_links, layer }: ListedDir) {
        let old = self.take_contents(id);
        self.dirs_with_links.extend(has_links.then_some(id));
        self.unlisted.remove(&self.unlisted_key(id));
        let kept: HashSet<_> =
            listed.iter().filter_map(|listed| Some((listed.item.is_dir, listed.known?))).collect();
        for entry in old.iter().flat_map(|old| &old.entries) {
            if !kept.contains(&(entry.is_dir, entry.id)) {
                self.remove_entry(entry);
            }
        }
        let mut names = Vec::with_capacity(listed.iter().map(|it| it.item.name.len()).sum());
        let mut entries = Vec::with_capacity(listed.len());
        for ListedEntry { item: Item { name, is_dir, is_hidden, stamp }, verdict, known } in listed
        {
            let child = match (known, stamp) {
                (Some(child), None) => child,
                (Some(file), Some(stamp)) => {
                    self.catalog.mark_changed(file, stamp);
                    file
                }
                (None, Some(stamp)) => self.catalog.add(stamp, id),
                (None, None) => {
                    self.add_dir(join(&self.dir(id).path, &name), id, self.dir(id).depth + 1)
                }
            };
            if !is_dir {
                self.catalog.files[child as usize].position = entries.len() as u32;
                self.suffixes[id as usize].add(&name);
            }
            let (start, len) = (names.len() as u32, name.len() as u16);
            let fingerprint = NameFingerprint::of(&name);
            let entry = Entry { start, len, is_dir, is_hidden, verdict, id: child, fingerprint };
            if known.is_none() {
                self.update_visibility(id, &entry);
            } else if !is_dir && self.catalog.visibility(child) == Visibility::Ignored {
                self.dirs_with_ignored_files.insert(id as usize);
            }
            entries.push(entry);
            names.extend(name);
        }
        self.name_bytes += names.len();
        let rules = self.inherited_rules(id).with(layer.as_ref());
        let contents =
            Contents { names: names.into(), entries: entries.into(), layer: None, rules };
        self.dirs[id as usize].contents = Some(contents);
        self.set_layer(id, layer);
    }

    pub fn set_layer(&mut self, id: u32, layer: Option<Arc<Layer>>) {
        let Some(contents) = &mut self.dirs[id as usize].contents else { return };
        if layer.as_ref().is_some_and(|layer| layer.sources.is_unwatched) {
            self.unwatched_rules.insert(id);
            self.rule_evidence = Evidence::default();
        } else {
            self.unwatched_rules.remove(&id);
        }
        contents.layer = layer;
    }

    pub fn unlist(&mut self, id: u32) {
        let old = self.take_contents(id);
        old.iter().flat_map(|old| &old.entries).for_each(|entry| self.remove_entry(entry));
        self.unlisted.insert(self.unlisted_key(id));
        self.unwatched_rules.remove(&id);
        self.dropped.extend(old.map(|_| self.dir(id).path.clone()));
    }

    /// Apply the rules afresh to everything below a directory.
    pub fn reapply_rules(&mut self, top: u32) {
        self.names_clock = tick();
        let mut stack = vec![top];
        while let Some(id) = stack.pop() {
            let Some(mut contents) = self.dirs[id as usize].contents.take() else { continue };
            contents.rules = self.inherited_rules(id).with(contents.layer.as_ref());
            let dir = self.absolute(id);
            self.dirs_with_ignored_files.remove(id as usize);
            for position in 0..contents.entries.len() {
                let mut entry = contents.entries[position];
                let name = contents.name(&entry);
                entry.verdict = contents.rules.verdict(&join(&dir, name), entry.is_dir);
                self.update_visibility(id, &entry);
                stack.extend(entry.is_dir.then_some(entry.id));
                contents.entries[position] = entry;
            }
            self.dirs[id as usize].contents = Some(contents);
        }
    }

    fn update_visibility(&mut self, parent: u32, entry: &Entry) {
        let own = Visibility::of(entry.is_hidden, entry.verdict);
        let visibility = own.max(self.dir(parent).visibility);
        if entry.is_dir {
            return self.set_dir_visibility(entry.id, visibility);
        }
        self.catalog.set_visibility(entry.id, visibility);
        if visibility == Visibility::Ignored {
            self.dirs_with_ignored_files.insert(parent as usize);
        }
    }

    fn set_dir_visibility(&mut self, id: u32, visibility: Visibility) {
        if self.dir(id).visibility == visibility {
            return;
        }
        // Each kind is held within a budget of its own, so it must apply again.
        self.unlist(id);
        self.unlisted.remove(&self.unlisted_key(id));
        self.dirs[id as usize].visibility = visibility;
        self.unlisted.insert(self.unlisted_key(id));
    }

    fn unlisted_key(&self, id: u32) -> (Visibility, u32, u32) {
        (self.dir(id).visibility, self.dir(id).depth, id)
    }

    fn add_dir(&mut self, path: Vec<u8>, parent: u32, depth: u32) -> u32 {
        let path: Box<[u8]> = path.into();
        let (visibility, stamp) = (Visibility::Ignored, DirStamp::Unknown);
        let dir = Dir { path: path.clone(), parent, depth, visibility, contents: None, stamp };
        let id = self.dirs.insert(dir) as u32;
        self.by_path.insert(path, id);
        self.dirs_with_ignored_files.grow(id as usize + 1);
        self.suffixes.resize(self.suffixes.len().max(id as usize + 1), SuffixFilter::default());
        self.unlisted.insert(self.unlisted_key(id));
        id
    }

    fn take_contents(&mut self, id: u32) -> Option<Contents> {
        self.names_clock = tick();
        let contents = self.dirs[id as usize].contents.take()?;
        self.dirs[id as usize].stamp = DirStamp::Unknown;
        self.name_bytes -= contents.names.len();
        self.suffixes[id as usize] = SuffixFilter::default();
        self.dirs_with_ignored_files.remove(id as usize);
        self.dirs_with_links.remove(&id);
        Some(contents)
    }

    fn remove_entry(&mut self, entry: &Entry) {
        if !entry.is_dir {
            return self.catalog.remove(entry.id);
        }
        self.unlist(entry.id);
        self.unlisted.remove(&self.unlisted_key(entry.id));
        let dir = self.dirs.remove(entry.id as usize);
        self.by_path.remove(&dir.path);
    }
}
