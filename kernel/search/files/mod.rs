//! Which files a search covers, and walking them.

pub mod cwd_ignores;
pub mod denied;
pub mod filter;
pub mod gate;
pub mod left_out;
pub mod live;
pub mod name_glob;
pub mod report;
pub mod selection;
pub mod survey;
pub mod walk;
