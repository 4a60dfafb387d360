//! Telling with one stat each that the directories above the root still have no ignore rules.

use std::path::Path;
use std::time::SystemTime;

use crate::fs::platform::{Stamp, as_path, epoch_ns, is_gone};
use crate::fs::platform::{has_settled, metadata, symlink_metadata};

const RULE_NAMES: [&str; 5] = [".rgignore", ".ignore", ".gitignore", ".git", ".jj"];

#[derive(Default)]
pub struct Ancestors {
    /// Of each, as it was when it had no rules. None if its next change might not show.
    stamps: Vec<Option<Stamp>>,
    /// Whether the caller's last reading is known to have found none.
    were_read_empty: bool,
}

impl Ancestors {
    /// True if they have no rules, and had none when the caller last read them, which it must do
    /// after each false.
    pub fn stay_without_rules(&mut self, root: &[u8]) -> bool {
        let now = epoch_ns(SystemTime::now());
        let mut were_unchanged = true;
        for (index, dir) in as_path(root).ancestors().skip(1).enumerate() {
            self.stamps.resize(self.stamps.len().max(index + 1), None);
            // Windows does not always restamp a directory that gains an entry.
            let found = metadata(dir).ok().filter(|it| cfg!(unix) && has_settled(it, now));
            let stamp = found.as_ref().map(Stamp::of);
            if stamp.is_none() || stamp != self.stamps[index] {
                if !lacks_rules(dir) {
                    *self = Self::default();
                    return false;
                }
                (self.stamps[index], were_unchanged) = (stamp, false);
            }
        }
        self.were_read_empty |= were_unchanged;
        self.were_read_empty
    }
}

fn lacks_rules(dir: &Path) -> bool {
    RULE_NAMES
        .iter()
        .all(|name| symlink_metadata(dir.join(name).as_path()).is_err_and(|it| is_gone(&it)))
}
