//! Whether an entry is visible, hidden or ignored.

use crate::fs::rules::Verdict;

/// Which searches of the root reach an entry. Nothing is more visible than its directory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Visibility {
    Visible,
    Hidden,
    Ignored,
}

impl Visibility {
    /// Of an entry in a visible directory.
    pub fn of(is_hidden: bool, verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ignored => Self::Ignored,
            Verdict::NoRule if is_hidden => Self::Hidden,
            _ => Self::Visible,
        }
    }
}
