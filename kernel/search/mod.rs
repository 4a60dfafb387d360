//! grep, glob and fuzzy search, over the resident tree where it is listed and live elsewhere.

pub mod files;
mod first;
pub mod fuzzy;
pub mod glob;
pub mod grep;
pub mod pattern;
pub mod terms;
