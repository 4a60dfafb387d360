use super::Verdict::{Ignored, Kept, NoRule};
use super::*;

/// Directories from the outermost in, each with its files. ".git" holds `info/exclude`.
fn chain(global: &str, dirs: &[(&str, &[(&str, &str)])]) -> Rules {
    let sources = |files: &[(&str, &str)]| {
        let mut sources = Sources::default();
        for (name, text) in files {
            let kind = RULE_FILES.iter().position(|known| known == name).unwrap_or(KINDS - 1);
            sources.texts[kind] = text.as_bytes().to_vec();
            sources.is_repository |= *name == ".git";
        }
        sources
    };
    let parents = dirs.iter().map(|(dir, files)| (dir.as_bytes().to_vec(), sources(files)));
    Rules::new(&OuterIgnoreRules { global: global.into(), parents: parents.rev().collect() }, b"/r")
}

fn verdicts<const N: usize>(rules: &Rules, paths: [&str; N]) -> [Verdict; N] {
    paths.map(|path| rules.verdict(path.trim_end_matches('/').as_bytes(), path.ends_with('/')))
}

#[test]
fn the_kind_of_file_outranks_its_nearness() {
    let top = [(".git", "a\nb\nc\nd"), (".ignore", "b\n!a"), (".rgignore", "!b")];
    let rules = chain("!d\ne", &[("/r", &top), ("/r/s", &[(".gitignore", "a\nb\n!c")])]);
    let paths = ["/r/s/a", "/r/s/b", "/r/s/c", "/r/s/d", "/r/s/e", "/r/s/f"];
    assert_eq!(verdicts(&rules, paths), [Kept, Kept, Kept, Ignored, Ignored, NoRule]);
}

#[test]
fn the_nearer_file_and_the_later_line_win() {
    let dirs: [(_, &[_]); 2] =
        [("/r", &[(".ignore", "*.o\n!b.o")]), ("/r/s", &[(".ignore", "!a.o")])];
    let paths = ["/r/s/a.o", "/r/s/b.o", "/r/s/c.o"];
    assert_eq!(verdicts(&chain("", &dirs), paths), [Kept, Kept, Ignored]);
}

#[test]
fn gits_rules_need_a_repository_and_stop_at_the_nearest() {
    let files = [(".gitignore", "a"), (".ignore", "b")];
    let paths = ["/r/s/a", "/r/s/b", "/r/s/global"];
    assert_eq!(verdicts(&chain("global", &[("/r", &files)]), paths), [NoRule, Ignored, NoRule]);
    let inside = chain("global", &[("/", &[(".git", "")]), ("/r", &files)]);
    assert_eq!(verdicts(&inside, paths), [Ignored; 3]);
    let nested = inside.with(chain("", &[("/r/s", &[(".git", "")])]).0.layers.first());
    assert_eq!(verdicts(&nested, paths), [NoRule, Ignored, Ignored]);
}

#[test]
fn a_slash_anchors_a_rule_or_keeps_it_to_directories() {
    let rules = chain("", &[("/r", &[(".ignore", "/a\ns/b\nc/")])]);
    assert_eq!(verdicts(&rules, ["/r/a", "/r/s/b", "/r/s/c/"]), [Ignored; 3]);
    assert_eq!(verdicts(&rules, ["/r/s/a", "/r/t/s/b", "/r/s/c"]), [NoRule; 3]);
}

#[test]
fn a_global_rule_sees_the_path_as_written() {
    let rules = chain("/*.c", &[("/r", &[(".git", "")])]);
    assert_eq!(verdicts(&rules, ["/r/a.c", "/r/s/a.c"]), [Ignored, NoRule]);
    assert_eq!(rules.rule(b"/r/s/a.c", || "a.c", false).unwrap().original(), "/*.c");
    assert!(rules.rule(b"/r/a.c", || "link/a.c", false).is_none());
}

#[test]
fn a_bad_line_is_skipped_and_noted() {
    let rules = chain("", &[("/r", &[(".ignore", "\u{feff}a\r\n{\nb  \n")])]);
    assert_eq!(verdicts(&rules, ["/r/a", "/r/b", "/r/{"]), [Ignored, Ignored, NoRule]);
    assert!(rules.has_bad_lines());
    assert!(!chain("a", &[("/r", &[(".ignore", "b")])]).has_bad_lines());
    let file = rules.rule(b"/r/a", || "a", false).unwrap().from().map(PathBuf::from);
    assert_eq!(file, Some(Path::new("/r").join(".ignore")));
}
