//! The structure of C's family by its braces, which macros cannot spoil as they do a parse.

mod sections;
mod statements;

use memchr::{memchr, memchr_iter, memmem};

pub use sections::{Section, sections_with};
pub use statements::statements;

/// A comment or directive: its start, end and first line, and its place in the code.
pub type TakenOut = (usize, usize, usize, usize);

/// The text on the same lines, without comments, directives and the inside of literals.
pub fn code_of(text: &[u8]) -> (Vec<u8>, Vec<TakenOut>) {
    let (mut code, mut taken_out) = (Vec::with_capacity(text.len()), Vec::new());
    let (mut at, mut line) = (0, 1);
    while let Some(&byte) = text.get(at) {
        let Some(end) = end_of_non_code(text, at) else {
            code.push(byte);
            (at, line) = (at + 1, line + usize::from(byte == b'\n'));
            continue;
        };
        match byte {
            b'#' | b'/' => taken_out.push((at, end, line, code.len())),
            _ => code.extend(b"\"\""),
        }
        match memchr_iter(b'\n', &text[at..end]).count() {
            0 => code.push(b' '),
            breaks => {
                code.resize(code.len() + breaks, b'\n');
                line += breaks;
            }
        }
        at = end;
    }
    (code, taken_out)
}

/// Just past the brace that closes the one before `at`.
pub fn closing_brace(code: &[u8], at: usize) -> Option<usize> {
    let mut depth = 1;
    let closes = |&found: &usize| {
        depth += if code[at + found] == b'{' { 1 } else { -1 };
        depth == 0
    };
    memchr::memchr2_iter(b'{', b'}', code.get(at..)?).find(closes).map(|found| at + found + 1)
}

/// The end of the comment, literal or directive that starts at `at`, if one does.
#[inline]
fn end_of_non_code(text: &[u8], at: usize) -> Option<usize> {
    let rest = &text[at..];
    let length = match rest {
        [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map_or(rest.len(), |end| end + 4),
        [b'/', b'/', ..] => memchr(b'\n', rest).unwrap_or(rest.len()),
        [b'R', b'"', inside @ ..] => {
            let tag = word(inside);
            let inside = inside[tag.len()..].strip_prefix(b"(")?;
            let closer = [b")", tag, b"\""].concat();
            memmem::find(inside, &closer).map_or(rest.len(), |end| end + 2 * tag.len() + 5)
        }
        [b'"', ..] if !text[..at].ends_with(b"\\") => string_length(rest)?,
        // Any other `'` is a digit separator or prose.
        [b'\'', b'\\', _, inside @ ..] => inside.iter().take(9).position(|&it| it == b'\'')? + 4,
        [b'\'', inside, b'\'', ..] if *inside != b'\n' => 3,
        [b'#', ..] => directive_length(rest),
        _ => return None,
    };
    Some(at + length)
}

fn word(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| is_in_word(byte)).count()]
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Of the byte at `at` alone, or of a backslash with what it escapes.
fn step(text: &[u8], at: usize) -> usize {
    match text[at..] {
        [b'\\', b'\r', b'\n', ..] => 3,
        [b'\\', _, ..] => 2,
        _ => 1,
    }
}

/// None if its line ends first.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while !matches!(text.get(at)?, b'"' | b'\n') {
        at += step(text, at);
    }
    (text[at] == b'"').then_some(at + 1)
}

/// A comment or a backslash takes it past the end of its line.
fn directive_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'\n') {
        at = match byte {
            b'/' | b'R' | b'"' | b'\'' => end_of_non_code(text, at).unwrap_or(at + 1),
            _ => at + step(text, at),
        };
    }
    at
}
