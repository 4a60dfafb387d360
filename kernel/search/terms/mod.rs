//! Counting the terms of a search by words.

pub mod candidates;
pub mod counter;
pub mod matcher;
pub mod search;
