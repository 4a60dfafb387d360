//! The parts of a text that parse alone.

use memchr::{memchr_iter, memmem};

use super::{end_of_non_code, is_in_word, word};

/// Its start and end, and its first and last line.
pub type Section = (usize, usize, usize, usize);

/// The sections that have one of the `lines`, which rise, or may define one of the `names`.
///
/// Sections meet only outside all braces and declarations, at a blank line or between two macros.
/// A name is not defined in a comment, as another's type, or in a function that declares no type.
pub fn sections_with(text: &[u8], lines: &[usize], names: &[Vec<u8>]) -> Vec<Section> {
    let mut wanted = offsets_of(text, lines, names).into_iter().peekable();
    let (mut sections, mut start, mut at, mut line_start) = (Vec::new(), 0, 0, 0);
    let (mut depth, mut depths_at_ifs, mut previous) = (0_usize, Vec::new(), b';');
    let (mut is_in_body, mut is_kept, mut is_used, mut declares) = (false, false, false, false);
    while let Some(&byte) = text.get(at).filter(|_| is_kept || is_used || wanted.peek().is_some()) {
        let end = end_of_non_code(text, at).unwrap_or_else(|| at + word(&text[at..]).len().max(1));
        while let Some((_, is_name)) = wanted.next_if(|&(offset, _)| offset < end) {
            is_kept |= !is_name
                || byte == b'#'
                || !(byte == b'/' || is_in_body || is_type(previous, &text[end..]));
            is_used |= is_in_body;
        }
        match byte {
            b'\n' => {
                let (line, below) = (&text[line_start..at], &text[end..]);
                declares |= is_in_body && may_declare(line);
                let is_gap = line.trim_ascii().is_empty()
                    || line.starts_with(b"#define") && below.starts_with(b"#define");
                if is_gap && depth == 0 && b";}{".contains(&previous) {
                    sections.extend((is_kept || is_used && declares).then_some((start, end)));
                    (start, is_kept, is_used, declares) = (end, false, false, false);
                }
                line_start = end;
            }
            // Each branch may open the same brace.
            b'#' => match word(text[at + 1..].trim_ascii_start()) {
                [b'i', b'f', ..] => depths_at_ifs.push(depth),
                [b'e', b'l', ..] => depth = depths_at_ifs.last().copied().unwrap_or(depth),
                b"endif" => drop(depths_at_ifs.pop()),
                _ => {}
            },
            b'/' | b' ' | b'\t' | b'\r' => {}
            _ => {
                // A semicolon after the braces shows them to be a type's, unless it ends a macro.
                let ends_macro = previous == b')' && text[line_start] != b'}';
                declares |= is_used && byte == b';' && !is_in_body && !ends_macro;
                is_in_body |= (previous, byte, depth, at) == (b')', b'{', 0, line_start);
                depth += usize::from(byte == b'{' && previous != b'"'); // but for `extern "C" {`
                depth = depth.saturating_sub(usize::from(byte == b'}'));
                previous = byte;
            }
        }
        (at, is_in_body) = (end, is_in_body && depth > 0);
    }
    sections.extend((is_kept || is_used).then_some((start, text.len())));
    let (mut counted, mut line) = (0, 1);
    let mut line_at = |offset| {
        line += memchr_iter(b'\n', &text[std::mem::replace(&mut counted, offset)..offset]).count();
        line
    };
    sections
        .into_iter()
        .map(|(start, end)| (start, end, line_at(start), line_at(end - 1)))
        .collect()
}

/// In order, each with whether it is a name's.
fn offsets_of(text: &[u8], lines: &[usize], names: &[Vec<u8>]) -> Vec<(usize, bool)> {
    let starts = (1..).zip([0].into_iter().chain(memchr_iter(b'\n', text).map(|at| at + 1)));
    let of_lines =
        starts.take(*lines.last().unwrap_or(&0)).filter(|it| lines.binary_search(&it.0).is_ok());
    let mut offsets: Vec<_> = of_lines.map(|(_, at)| (at, false)).collect();
    let is_edge = |at: usize| !text.get(at).is_some_and(is_in_word);
    for name in names {
        let is_whole = |&at: &usize| is_edge(at.wrapping_sub(1)) && is_edge(at + name.len());
        offsets.extend(memmem::find_iter(text, name).filter(is_whole).map(|at| (at, true)));
    }
    offsets.sort_unstable();
    offsets
}

/// Whether the name before this text is the type of what follows, as in `name *a` or `name a;`.
fn is_type(previous: u8, after: &[u8]) -> bool {
    match after {
        [b' ', b'*', ..] => true,
        // After a type, the name could be followed by an attribute, as in `int name unused;`.
        [b' ', b'a'..=b'z', ..] if b";{(".contains(&previous) => {
            after.get(1 + word(&after[1..]).len()).is_some_and(|next| b";)".contains(next))
        }
        _ => false,
    }
}

/// Whether a line of a function's body may start a type, or shows that the body has ended.
fn may_declare(line: &[u8]) -> bool {
    let has = |byte| line.contains(&byte);
    match word(line.trim_ascii_start()) {
        b"typedef" | b"using" => true,
        b"static" | b"const" | b"struct" | b"union" | b"enum" | b"class" => has(b'{') || !has(b';'),
        _ => !word(line).is_empty() && (has(b'(') || has(b'{') || has(b';')),
    }
}
