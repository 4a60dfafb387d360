//! The features of a text that the index records. The indexer and the planner both get them here.
//!
//! A text is read as symbols: letters without their case, digits, one gap symbol for all spacing
//! and punctuation, and a few for other bytes. A *gram* is four symbols with at most one gap.
//! A *joint* is six symbols around a single gap. Grams find words; joints tell `irq_base` from
//! the many texts that have `irq`, `base` and each of the grams between them somewhere. A gram
//! whose gap is an underscore inside it counts three times more, since a short name like `f_op` has
//! little else to go on.
//!
//! A *wide* character takes three bytes, as those of Chinese, Japanese and Korean do. A word has
//! only two or three, so each of them and each pair is recorded exactly, in place of their grams.

pub type Symbol = u8;

pub const GAP: Symbol = 0;
const FIRST_DIGIT: Symbol = 27;
const FIRST_HIGH: Symbol = 37;
/// The first byte of a wide character.
pub const WIDE: Symbol = 60;
/// Set on a letter that is known to be a capital.
pub const CAPITAL: Symbol = 0x40;
/// A gap that is known to be an underscore. As with a capital, it has all the plain one's features.
pub const UNDERSCORE: Symbol = GAP | CAPITAL;
pub const LONGEST_FEATURE: usize = 6;

/// Arithmetic and not a table, so that a loop over it is vectorised.
#[inline(always)]
pub fn symbol(byte: u8) -> Symbol {
    let (letter, digit) = ((byte | 0x20).wrapping_sub(b'a'), byte.wrapping_sub(b'0'));
    let keep = |is_kind: bool, symbol: u8| symbol & u8::from(is_kind).wrapping_neg();
    let high = keep(byte >= 0x80, FIRST_HIGH + (byte & 15) + (byte >> 4 & 7));
    keep(letter < 26, letter.wrapping_add(1) | (!byte & 0x20) << 1)
        | keep(digit < 10, digit.wrapping_add(FIRST_DIGIT))
        | keep(byte == b'_', UNDERSCORE)
        | high.max(keep(byte >> 4 == 0xE, WIDE))
}

/// All that features depend on: an ASCII character's symbol, and any other byte as it is.
pub fn normalize_byte(byte: u8) -> u8 {
    if byte.is_ascii() { symbol(byte) } else { byte }
}

/// The two characters outside ASCII that `(?i)` equates with a letter: the Kelvin sign and the
/// long s. A block with either is given every feature, so that the planner can disregard them.
pub const FOLDED_TO_ASCII: [char; 2] = ['\u{212A}', '\u{17F}'];

/// Each sets one bit of a signature. A gram or joint has several, the more it must rule out.
pub type Feature = u32;

/// The most that one gram has.
pub const GRAM_FEATURES: usize = 4;
/// Fills the places of the features that a gram lacks.
pub const NO_FEATURE: Feature = 0;
pub const NON_ASCII: [Feature; 6] = [!0, !1, !2, !3, !4, !5];
/// How many features a run of one and of two wide characters has. Each halves the blocks that are
/// read in vain, and a word of two characters has nothing else to go on.
pub const WIDE_FEATURES: [u32; 2] = [3, 8];

const ONES: u32 = 0x0101_0101;
const WITHOUT_CASE: u32 = ONES * 0x3F;
// A symbol leaves the top two bits of its byte free for these.
const SECOND: u32 = 1 << 15;
const THIRD: u32 = 1 << 23;
const FOURTH: u32 = 1 << 6;
const JOINT: u32 = 1 << 7;

/// A one in each byte whose symbol is at least `least`.
#[inline(always)]
fn at_least(folded: u32, least: Symbol) -> u32 {
    (folded + ONES * u32::from(0x40 - least)) >> 6 & ONES
}

/// The gram's first symbol is in the lowest byte.
#[inline(always)]
pub fn gram_features(gram: u32) -> [Feature; GRAM_FEATURES] {
    let folded = gram & WITHOUT_CASE;
    let letters = at_least(folded, GAP + 1) ^ at_least(folded, FIRST_DIGIT);
    let flagged = gram >> 6 & ONES;
    // A short word has few grams and no joint, so a gram inside a word counts twice. One in
    // capitals counts twice more as such, which tells `TODO` from `todo`.
    let is_word = letters == ONES;
    let has_inner_underscore = flagged & !letters & 0x0001_0100 != 0;
    let is_special = (is_word & (flagged == ONES)) | has_inner_underscore;
    let only = |holds: bool, feature: Feature| if holds { feature } else { NO_FEATURE };
    [
        folded,
        only(is_word | has_inner_underscore, folded | SECOND),
        only(is_special, folded | THIRD),
        only(is_special, folded | FOURTH),
    ]
}

/// Names the joint with these first and last four symbols. No gram has the same name.
#[inline(always)]
pub fn joint(first: u32, last: u32) -> u32 {
    let end = (last & WITHOUT_CASE) >> 16;
    (first & WITHOUT_CASE).wrapping_add(end.wrapping_mul(0x85EB_CA6B)) | JOINT
}

/// Two cut the files read for a rare name sixfold; a third gains little.
#[inline(always)]
pub fn joint_features(joint: u32) -> [Feature; 2] {
    [joint, joint ^ SECOND]
}

/// Names the run of `count` wide characters that starts a text, raw or normalized, if any.
#[inline(always)]
pub fn wide_run(text: &[u8], count: usize) -> Option<u32> {
    let mut name = 0u64;
    for &[first, second, third] in text.get(..3 * count)?.as_chunks().0 {
        if first >> 4 != 0xE || second & third < 0x80 {
            return None;
        }
        name = name << 24 | u64::from(u32::from_le_bytes([first, second, third, 0]));
    }
    Some((name.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32 | 1)
}

#[inline(always)]
pub fn wide_features(run: u32, count: usize) -> impl Iterator<Item = Feature> {
    (0..WIDE_FEATURES[count - 1]).map(move |nth| run ^ nth.wrapping_mul(0x2545_F491))
}

/// Every feature of a text, given as `normalize_byte` leaves it.
pub fn features_of(normalized: &[u8]) -> Vec<Feature> {
    let symbols: Vec<_> =
        normalized.iter().map(|&byte| if byte.is_ascii() { byte } else { symbol(byte) }).collect();
    let four = |symbols: &[Symbol]| u32::from_le_bytes(*symbols.first_chunk().expect("four"));
    let is_gap = |symbol: &Symbol| matches!(*symbol, GAP | UNDERSCORE);
    let mut features = Vec::new();
    for gram in symbols.windows(4) {
        if gram.iter().filter(|it| is_gap(it)).count() <= 1 && !gram.contains(&WIDE) {
            features.extend(gram_features(four(gram)).into_iter().filter(|&it| it != NO_FEATURE));
        }
    }
    for six in symbols.windows(LONGEST_FEATURE) {
        if (2..4).any(|at| is_gap(&six[at]) && !is_gap(&six[at - 1]) && !is_gap(&six[at + 1])) {
            features.extend(joint_features(joint(four(six), four(&six[2..]))));
        }
    }
    if !normalized.is_ascii() {
        for (at, count) in (0..normalized.len()).flat_map(|at| [(at, 1), (at, 2)]) {
            let run = wide_run(&normalized[at..], count);
            features.extend(run.into_iter().flat_map(|run| wide_features(run, count)));
        }
        features.extend(NON_ASCII);
    }
    features
}
