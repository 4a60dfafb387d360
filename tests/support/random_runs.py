"""`surefind-rg` against ripgrep, over seeded random trees, flags and edits."""

import os
import random
from collections import Counter
from pathlib import Path

from support import WINDOWS, write
from support.accelerator import agree
from surefind.service import client

RUNS = 50

WORDS = ["needle", "Needle", "NEEDLES", "haystack", "straße", "a.b", "-dash", "fn main()", "x"]
FOLDERS = ["", "", "src/", "src/deep/", "src-2/", "docs/", ".config/", "build/", "with space/"]
NAMES = ["a.py", "b.rs", "c.txt", "B.md", ".env", "-x.txt", "é.py", "out.log", "src.py", "{a}.c"]
RULES = ["*.log", "build/", "!.env", "deep/", "!out.log", "# note", "*.md"]
# Given two folders and such a rule above them, ripgrep 15.0 answers differently from run to run.
ANCHORED_RULES = ["/a.py", "src/*.rs", "/src/deep", "!/src/B.md"]
# Versions of ripgrep disagree on these. Windows has no names that end in a dot.
ODD_NAMES = ["t.pyi", "a", "[x", "Makefile", "x.sc"] + ([] if WINDOWS else ["dot.", ".dot."])
ODD_RULES = [
    *["\ufeffc.txt", "{a.py,{b.rs,B.md}}", "[x", "dot.", "*.", "deep\\/", "b.rs\t", "c.txt  "],
    *["src[!a]a.py", "src[.-0]b.rs", "[[:upper:]].md", "**/deep/*.py", "src/**", "/src/deep/*.rs"],
    *["env", "!env", "**/src/a", "/*/c.txt", "[ab].*", "\\#x", "src/src"],
]
ODD_FLAGS = """
    -tmake | -tlisp | -tall | -g {a,{b,c}}.* | -g [x | -g src[!a]a.py | -g *. | -g !tree | -g le/**
    --no-byte-offset | --hyperlink-format none | -e (?i)X | --regexp==x
    -u --ignore | -uu --no-hidden
"""
PATTERNS = [
    *["needle", "Needle", "haystack", "absent_name", "STRASSE|straße", "a.b", r"need\w+", "^x$"],
    *[r"fn main\(", "needle|haystack", "e$", "", r"needle\s+x", r"x\nneedle", "(", "-dash"],
    *[r"\bx\b", r"\Ax", r"x\z", r"\<x", r"\W", "(?i:n.e|ne)", r"[^\n]dash"],
]
FLAGS = """
    -n | -N | -i | -S | -s | -w | -x | -F | -U | -o | -c | -l | -q | -H | -I | -b | -0 | -p | -in
    --json | --json | --hidden | --hidden | -. | --no-hidden | -u | -uu | --no-ignore | --ignore
    --count-matches | --column | --vimgrep | --heading | --trim | --no-messages | --no-config
    -A1 | -B 2 | -C=1 | --context 1 | -m1 | --max-count=2 | -m0 | -M 20 | -r <$0> | -j1 | -j 3
    -g *.py | -g !*.rs | --glob=!**/.git/** | -g src/** | -g *.log | -g !deep | -g *.{md,txt}
    -tpy | --type rust | --color=always | --color never | --path-separator / | --path-separator :
    --sort path | --sortr=path | --sort modified | --sortr modified | --sort-files | --sort=none
    --files | --files | --files | -e haystack | --regexp=x | --context-separator ==
"""
# These make a run pass, or fail.
RARE_FLAGS = """
    -v | -a | -uuu | --stats | --files-without-match | -c --include-zero | --passthru | -L | -P
    -d1 | -Tpy | --iglob *.PY | --crlf | --mmap | -E utf-16le | --max-filesize 40 | --null-data
    --nonsense | -A x | -t nonsense | -g [ | --color=pink | --trim=1 | --no-ignore-vcs | --binary
"""


def choices_of(table):
    return [choice.split() for line in table.strip().splitlines() for choice in line.split(" | ")]


def content(rng):
    lines = [" ".join(rng.choices(WORDS, k=rng.randint(0, 2))) for _ in range(rng.randint(0, 5))]
    text = rng.choice(["\n", "\n", "\r\n"]).join(lines) + rng.choice(["\n", ""])
    match rng.randrange(40):
        case 0 | 1:
            return b"\x7fELF\0" + text.encode()
        case 2:
            return text.encode("utf-16")
        case 3:
            return text.encode("utf-8-sig")
        case 4:
            return text.encode("latin-1")
        case 5 | 6:
            return ("some filler\n" * 9000 + text).encode()
    return text.encode()


def edit(rng, root, count, names, rules):
    for _ in range(count):
        name = rng.choice(FOLDERS) + rng.choice(names)
        write(root, {name: content(rng)})
        os.utime(root / name, (1e9, 1e9 + rng.randrange(10**6)))
    if rng.random() < 0.5:
        name = rng.choice(FOLDERS) + rng.choice([".gitignore", ".gitignore", ".ignore"])
        write(root, {name: "\n".join(rng.sample(rules, 3))})


def random_flags(rng, most, is_odd):
    flags = rng.sample(choices_of(FLAGS), rng.randint(0, most))
    if is_odd and rng.random() < 0.2:
        flags.append(rng.choice(choices_of(ODD_FLAGS)))
    if rng.random() < 0.15:
        flags.insert(rng.randint(0, len(flags)), rng.choice(choices_of(RARE_FLAGS)))
    return flags


def random_paths(rng, cwd, most_folders):
    inside = sorted(str(path.relative_to(cwd)) for path in cwd.rglob("*"))
    folders = [name for name in inside if (cwd / name).is_dir()] or ["."]
    folder = rng.choice(folders)
    forms = [".", "./", str(cwd), folder, f"{folder}/", f"./{folder}", f"{folder}/.."]
    paths = rng.sample(forms, rng.choice([0, 0, 1, 1, most_folders]))
    if paths and rng.random() < 0.3:
        paths.insert(rng.randint(0, 1), rng.choice([*sorted({*inside} - {*folders}), "missing"]))
    return paths


def is_plain(rule):
    """Whether it looks at a name alone."""
    return "/" not in rule and not rule.startswith("src[")


def compare_random_runs(tmp_path, seed, ripgrep):
    """Every third seed adds what versions of ripgrep disagree on, and git's global rules."""
    rng, root, outcomes = random.Random(seed), tmp_path / "tree", Counter()
    is_odd = seed % 3 == 2
    write(root, {"src/a.py": "needle\n"})
    if repository := rng.choice([".git", ".git", ".git", ".jj" if is_odd else ".git", None]):
        write(root, {f"{repository}/HEAD": "x\n"})
    rules, most_folders = (RULES, 3) if seed % 2 else (RULES + ANCHORED_RULES, 1)
    names = NAMES + ODD_NAMES if is_odd else NAMES
    write(Path.home(), {".config/git/ignore": rng.choice(rules + ODD_RULES) if is_odd else ""})
    if is_odd:
        rules = rules + rng.sample([it for it in ODD_RULES if most_folders == 1 or is_plain(it)], 3)
    edit(rng, root, 30, names, rules)
    client.request("status", {})
    for _ in range(RUNS):
        if rng.random() < 0.3:
            edit(rng, root, 2, names, rules)
        cwd = root / "src" if rng.random() < 0.2 else root
        configured = random_flags(rng, 2, is_odd) if rng.random() < 0.2 else []
        write(tmp_path, {"config": "".join(f" {word}\r\n" for flag in configured for word in flag)})
        typed = [word for flag in random_flags(rng, 4, is_odd) for word in flag]
        flags = typed + ([] if "--no-config" in typed else [w for f in configured for w in f])
        has_pattern = {"--files", "-e", "--regexp=x", "--regexp==x"}.isdisjoint(flags)
        operands = [rng.choice(PATTERNS)] if has_pattern else []
        operands += random_paths(rng, cwd, most_folders)
        arguments = rng.choice([[*typed, "--", *operands], operands + typed, typed + operands])
        in_order = "--sort=none" not in flags and any(word.startswith("--sort") for word in flags)
        env = {"RIPGREP_CONFIG_PATH": str(tmp_path / "config")}
        outcomes[agree(arguments, cwd, in_order, ripgrep, env=env).log.split()[0]] += 1
    return outcomes["narrowed"] / RUNS
