//! The disk as ripgrep sees it: files, directories and ignore rules.

pub mod evidence;
pub mod listing;
pub mod platform;
pub mod rules;
pub mod text;
