//! The loops over every byte and every path. Python decides what to list, index and search.
//!
//! `fs` reads the disk, `tree` holds what is resident, `index` rules out text that cannot match,
//! and `search` answers. `braces` reads the structure of C. `python` is the only part that calls
//! Python; elsewhere a struct at most derives how it is read from it. Imports run one way, from
//! `python` down to `fs`, as `tests/unit/test_layout.py` checks.

#![cfg_attr(not(feature = "python"), allow(dead_code))]

mod braces;
mod fs;
mod index;
mod parallel;
#[cfg(feature = "python")]
mod python;
mod search;
mod stream;
mod tree;
