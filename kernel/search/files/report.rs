//! What kept a search from seeing everything: paths it could not read, and folders that moved.
//!
//! A deleted file is no longer there to be found. The files of a renamed folder are, under names
//! that the search never tried.

use std::io;
use std::sync::Arc;

use crate::fs::platform::{as_path, errno, is_gone, metadata};
use crate::fs::rules::Layer;
use crate::search::files::selection::{Place, Selection};

#[derive(Default)]
pub struct Report {
    /// Each path that could not be read, with its errno.
    pub failures: Vec<(Vec<u8>, i32)>,
    pub tree_changed: bool,
    /// ripgrep would warn of a line in an ignore file.
    pub has_bad_rules: bool,
    /// The ignore rules that were met, which other versions of ripgrep may read differently.
    pub layers: Vec<Arc<Layer>>,
    /// How many links the gate kept the walk from following.
    pub denied_links: usize,
    /// The directories that were listed live.
    pub walked: Vec<Place>,
    /// Whether the resident tree served, and whether it left a directory to be walked live.
    pub used_tree: bool,
    pub walked_live: bool,
}

impl Report {
    pub fn merge(&mut self, other: Self) {
        self.failures.extend(other.failures);
        self.walked.extend(other.walked);
        self.layers.extend(other.layers);
        self.tree_changed |= other.tree_changed;
        self.has_bad_rules |= other.has_bad_rules;
        self.denied_links += other.denied_links;
        self.walked_live |= other.walked_live;
    }

    pub fn fail(&mut self, selection: &Selection, place: &Place, errno: i32) {
        self.failures.push((selection.display_path(place), errno));
    }

    pub fn note_unread(&mut self, selection: &Selection, file: &Place, error: &io::Error) {
        if !is_gone(error) {
            self.fail(selection, file, errno(error));
        } else if !self.tree_changed {
            let path = selection.canonical_path(file);
            // If it is there again, its folder may have gone and come back.
            self.tree_changed = as_path(&path).is_file()
                || as_path(&path).ancestors().skip(1).any(|dir| match metadata(dir) {
                    Ok(dir) => !dir.is_dir() || selection.is_new(&dir) || selection.has_moved(&dir),
                    Err(error) => is_gone(&error),
                });
        }
    }
}
