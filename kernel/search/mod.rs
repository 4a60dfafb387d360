//! grep, glob and fuzzy search, over the resident tree where it is listed and live elsewhere.

pub mod candidates;
pub mod cwd_ignores;
pub mod dfa_prefilter;
pub mod filter;
pub mod fuzzy;
pub mod fuzzy_score;
pub mod glob;
pub mod grep;
pub mod left_out;
pub mod light_regex;
pub mod lines;
pub mod linked_dirs;
pub mod literals;
pub mod live;
pub mod matcher;
pub mod name_glob;
pub mod page;
pub mod pattern;
pub mod report;
pub mod rows;
pub mod scan;
pub mod selection;
pub mod tally;
pub mod walk;
