"""The table of languages. To add one, add an entry to `LANGUAGES`.

Repeats are possessive (`*+`, `++`) wherever giving text back cannot help, to keep matching linear.
"""

from .grammar import Block, Language, Rule


def _any(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})\b"


def _modifiers(words: str) -> str:
    return rf"(?:{_any(words)}\s++)*+"


def _nested(opener: str, closer: str, atom: str, depth: int) -> str:
    """Balanced brackets around `atom`s."""
    inner = f"|{_nested(opener, closer, atom, depth - 1)}" if depth > 1 else ""
    return f"{opener}(?:{atom}{inner})*+{closer}"


def _quoted(quote: str) -> Block:
    """A string of several lines with backslash escapes."""
    plain = rf"[^{quote[0]}\\]++|\\.|(?!{quote}){quote[0]}"
    return Block(quote, quote, rf"{quote}(?:{plain})*+(?:{quote}|\Z)")


def _here_document(opener: str, flags: str) -> Block:
    start = rf"""{opener}(?<!<{opener}){flags}["']?(?P<word>[A-Za-z_]\w*+)"""
    return Block(opener, None, rf"{start}.*?(?:\n[ \t]*+(?P=word)\b|\Z)")


# Comments and literals.
DOUBLE_QUOTED = r'"(?:[^"\\\n]++|\\.)*+"'
SINGLE_QUOTED = r"'(?:[^'\\\n]++|\\.)*+'"
HASH_COMMENT = r"#[^\n]*+"
SLASH_COMMENT = r"//[^\n]*+"
STAR_COMMENT = Block("/*", "*/")
SLASH_INLINE = (SLASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED)
HASH_INLINE = (HASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED)

# Pieces of heads.
UNINDENTED = r"(?<![ \t])"
NO_SEMICOLON = r"(?!.*+(?<=;)(?<!\};))"  # in constant time: the line does not end a statement
ANGLES = _nested("<", ">", r"[^<>=;-]++|[=-]>?+", 4)
ANNOTATIONS = r"(?:@(?!interface)[\w.:]++(?:\([^()]*+\))?+\s++)*+"

# Pieces of tails.
COMMENT = rf"{SLASH_COMMENT}|/\*.*?\*/"
GAP = rf"(?:\s++|{COMMENT})*+"
PARENS = _nested(r"\(", r"\)", rf"""[^()"'/]++|{COMMENT}|{DOUBLE_QUOTED}|'\\?.'|["'/]""", 5)
BRACE_FIRST = rf"(?:[^;{{}}/]++|{COMMENT})*+\{{"  # a body comes before the statement ends

# C and C++.
C_STATEMENT = _any(
    "if else for while switch return do case goto sizeof new delete throw catch"
    " __acquires __releases __must_hold"
)
C_ATTRIBUTE = rf"(?:(?:__\w++|alignas|[A-Z_]{{4,}}+)\s*+{PARENS}|\[\[[^]]*+\]\])"
C_TEMPLATE = rf"(?:template\s*+{ANGLES}\s*+)*+"
C_WORD = rf'(?:{C_ATTRIBUTE}(?=\s++\w)|(?!operator\b)(?:\w++|::)++(?:{ANGLES}(?:::\w++)*+)?+|"C")'
C_RETURN_TYPE = rf"(?:{C_WORD}[\s*&]++(?=[\w~:]))"
C_NAME = rf"(?:\w++(?:{ANGLES})?+::)*+(?:operator\b\s*+(?:\(\)|[^(;]++)|~?\w++(?:{ANGLES})?+)\s*+"
C_CONSTRUCTOR = r"~|operator\b|[A-Z]\w*?[a-z]|\w++(?:::|\([^()]*+\) *+: *+\w++[({])"
C_BODY = (
    rf"{PARENS}(?:\s++|{COMMENT}|&|\[\[[^]]*+\]\]|->[^;{{=]++"
    rf"|(?:{_any('const volatile noexcept override final throw try')}|[_A-Z]\w++)(?:{PARENS})?+)*+"
    rf"(?:\{{|:(?!:)\s*+[\w:]++\s*+[(<{{]|requires\b{BRACE_FIRST})"
)
NOT_IN_MACRO = r"(?!.*+(?<=\\))"
C_RULES = (
    Rule(r"#\s*+define\s++\w"),
    Rule(rf"typedef\b{NOT_IN_MACRO}"),
    Rule(rf"\}}(?<![ \t]\}})\s*+(?:{C_ATTRIBUTE}\s*+)?+\*?\w[\w\s,*]*+;", within=r"typedef\b"),
    Rule(
        rf"{NO_SEMICOLON}{C_TEMPLATE}{_modifiers('static const extern')}"
        rf"(?:struct|union|class|enum(?:\s++class|\s++struct)?+)\b{NOT_IN_MACRO}"
        rf"(?:\s*+{C_ATTRIBUTE}|\s++(?:[A-Z_]++|__\w++)(?=\s++\w))*+"
        rf"\s*+[\w:]*\w(?:{ANGLES})?+(?:\s++final)?+\s*+(?=[{{:/]|$)",
        tail=rf"{GAP}(?:\{{|:{BRACE_FIRST})",
    ),
)
C_FUNCTION = Rule(
    rf"{NO_SEMICOLON}(?!{C_STATEMENT}){C_TEMPLATE}"
    # With no return type on the line, only a constructor may be indented.
    rf"(?:{C_RETURN_TYPE}++|{UNINDENTED}\**+|(?={C_CONSTRUCTOR})){C_NAME}(?=\()"
    rf"{NOT_IN_MACRO}",
    tail=C_BODY,
)

# Java and C#.
JAVA_STATEMENT = _any("return new throw else await yield case assert using in is as var")
JAVA_TYPE = rf"(?:(?:global::)?+[\w.]++(?:{ANGLES})?+|\([^()]*+\))[?*]?+(?: ?+\[,*+\]\??+)*+"
JAVA_MODIFIERS = _modifiers(
    "public private protected internal static final abstract sealed non-sealed strictfp default"
    " synchronized native partial readonly ref unsafe virtual override async extern file"
)
JAVA_PREFIX = rf"{ANNOTATIONS}(?:(?:\[[^]]*+\]|/\*[^*]*+\*/)\s*+)*+{JAVA_MODIFIERS}"
JAVA_NAME = rf"(?:(?<=operator )[^\w\s(]++|[\w.]++(?:{ANGLES}\.\w++)?+)"
JAVA_RULES = (
    Rule(rf"{JAVA_PREFIX}(?:class|@?interface|enum|record|struct|delegate)\s++(?!instanceof)\w"),
    Rule(
        rf"(?=[^(]*+\()(?:{NO_SEMICOLON}|(?=.*=>))(?!{JAVA_STATEMENT}){JAVA_PREFIX}{ANNOTATIONS}"
        rf"(?:{ANGLES}\s*+)?+(?:(?:{JAVA_TYPE}\s++(?!\())++{JAVA_NAME}"
        rf"|~?[A-Z](?=\w*?[a-z]|(?<=[a-z] .))\w*+)(?:{ANGLES})?+\s*+(?=\()",
        tail=rf"{PARENS}{GAP}(?:\{{|=>|(?:throws|where)\b[^;{{=]*+[{{=]|:\s*+(?:base|this)\b)",
    ),
)

# JavaScript and TypeScript.
JS_NAME = r"[\w$#]++"
JS_EXPORT = _modifiers("export default declare abstract")
JS_MEMBER = _modifiers("public private protected static override readonly")
JS_BRACES = _nested(r"\{", r"\}", "[^{}]++", 3)
JS_TYPE_PART = rf"[|&]\s*+{JS_BRACES}|{ANGLES}|{PARENS}|[^;{{}}=<(\n]"
JS_RETURN_TYPE = rf"(?::\s*+(?:{JS_BRACES})?+(?:{JS_TYPE_PART})*+)?+"
JS_BODY = (
    rf"(?:{ANGLES})?+\s*+{PARENS}{GAP}"
    rf"(?::\s*+(?:{JS_BRACES})?+(?:{JS_TYPE_PART}|=>(?!\s*+\{{)|\n\s*+(?=[|&?:]))*+)?+\s*+\{{"
)
JS_KEY = r"""(?:[\w$#.]++|'[^']*+'|"[^"]*+"|\[[^]]*+\])"""
JS_ARROW = rf"(?:{JS_NAME}|(?:{ANGLES})?+{PARENS})\s*+{JS_RETURN_TYPE}=>"
# Functions that are known to return one.
JS_WRAPPERS = (
    r"(?:\w++\.)?+(?:forwardRef|memo|lazy|observer|useCallback|defineComponent"
    r"|debounce|throttle|memoize|once|promisify)"
)
# The start of a function or class that is a value, seen but not consumed.
JS_VALUE = (
    rf"(?:async\b\s*+)?+"
    rf"(?=function\b|class\b|{JS_NAME}\s*+=>|[(<].*=>|[(<][^()]*+$|<.*\($|{JS_WRAPPERS}[(<])"
)
JS_RULES = (
    Rule(
        rf"{JS_EXPORT}(?:class(?:\s++[\w$]|\s*+\{{)|(?:const\s++)?+"
        rf"(?:interface|enum|namespace|type)\s++[\w$.]++\s*+(?:[<={{]|extends\b|$))"
    ),
    Rule(
        rf"(?:return\s++|{JS_EXPORT})(?:async\s++)?+function\b"
        rf"(?:[\s*]++[\w$]++|(?<=default function)[\s*]*+)\s*+(?=[(<])",
        tail=JS_BODY,
    ),
    Rule(
        rf"{JS_EXPORT}{JS_MEMBER}(?:(?:const|let|var)\s++)?+{JS_KEY}\s*+(?::[^=(]++)?+=(?![=>])\s*+"
        rf"(?:[\w$.]++\s*+=\s++)*+{JS_VALUE}",
        tail=rf"function|class|{JS_ARROW}|{JS_WRAPPERS}",
    ),
    Rule(
        rf"{NO_SEMICOLON}(?!{_any('if for while switch catch with return await super function')})"
        rf"{JS_MEMBER}(?:{_any('async get set')}\s++(?!\())*+(?:\*\s*+)?+(?![\w$]*+\.){JS_KEY}\s*+"
        rf"(?=[(<](?!['\"`])(?:.*\{{|[^)]*+$|.*\)$))",
        tail=JS_BODY,
    ),
)
JS_PAIR = rf"{JS_KEY}\s*+:\s*+{JS_VALUE}"
JS_REGEX = r"/(?<=[=(,:\s]/)(?![*\s])(?:[^/\\\n[]++|\\.|\[[^]\n]*+\])++/"

GO_UNCALLED = r"(?:[^\n]*?\{(?=\r?\n).*?\n\}|[^\n]*\})(?=\r?\n)"

RUST_PREFIX = r"(?:#\[[^]]*+\]\s*+)*+(?:pub(?:\([^)]*+\))?+\s++)?+"
RUST_QUALIFIERS = r'(?:(?:default|const|async|unsafe|safe|auto|extern|"[\w-]++")\s++)*+'

KOTLIN_PREFIX = ANNOTATIONS + _modifiers(
    "public private protected internal open abstract final override sealed data enum annotation"
    " inner value inline suspend operator infix tailrec actual expect companion"
)
SWIFT_PREFIX = ANNOTATIONS + _modifiers(
    "public private fileprivate internal package open final static override mutating nonmutating"
    r" required convenience indirect nonisolated dynamic prefix postfix class(?=\s+func)"
)

LANGUAGES = {
    "C": Language(".c", (*C_RULES, C_FUNCTION), (STAR_COMMENT,), SLASH_INLINE),
    "C++": Language(
        ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .cu .cuh",
        (*C_RULES, Rule(rf"{C_TEMPLATE}(?:using|concept)\s++\w++\s*+="), C_FUNCTION),
        (STAR_COMMENT, Block('R"(', ')"')),
        SLASH_INLINE,
    ),
    "C#": Language(
        ".cs .csx",
        JAVA_RULES,
        (STAR_COMMENT, Block('"""', '"""'), Block('@"', None, r'@"(?:[^"]++|"")*+(?:"|\Z)')),
        SLASH_INLINE,
    ),
    "Go": Language(
        ".go",
        (
            Rule(r"type\s++\w"),
            Rule(
                rf"{UNINDENTED}func\s*+(?:\([^)]*+\)\s*+)?+\w++(?=[(\[])",
                tail=rf"(?:{PARENS}|(?:interface|struct)\{{\}}|[^\n{{(/])*+\{{",
            ),
            Rule(rf"{UNINDENTED}var\s++\w++\s*+=\s*+(?=func\()", tail=GO_UNCALLED),
            Rule(r"(?<=^\t)\w++\s++(?:struct|interface)\s*+\{", within=r"type\s*+\("),
        ),
        (STAR_COMMENT, Block("`", "`")),
        SLASH_INLINE,
    ),
    "Java": Language(".java", JAVA_RULES, (STAR_COMMENT, _quoted('"""')), SLASH_INLINE),
    "JavaScript": Language(
        ".js .jsx .mjs .cjs",
        (*JS_RULES, Rule(JS_PAIR, tail=rf"function|class|{JS_ARROW}")),
        (STAR_COMMENT, _quoted("`")),
        (*SLASH_INLINE, JS_REGEX),
    ),
    "Kotlin": Language(
        ".kt .kts",
        (
            Rule(
                rf"{KOTLIN_PREFIX}(?:(?:class|(?:fun\s++)?+interface|typealias|object)\s++[\w`]"
                r"|(?<=companion )object\b)"
            ),
            Rule(
                rf"{KOTLIN_PREFIX}(?:fun\s[^(]++|constructor\s*+)(?=\()",
                tail=rf"{PARENS}(?:{PARENS}|[^\n{{=(/])*+{GAP}(?:[{{=]|where\b|(?<=\)))",
            ),
        ),
        (STAR_COMMENT, Block('"""', '"""')),
        SLASH_INLINE,
    ),
    "PHP": Language(
        ".php .phtml",
        (
            Rule(rf"{_modifiers('abstract final readonly')}(?:class|interface|trait|enum)\s++\w"),
            Rule(
                rf"{_modifiers('public private protected static final')}function\s++&?\s*+\w++\s*+",
                tail=PARENS + BRACE_FIRST,
            ),
        ),
        (STAR_COMMENT, _here_document("<<<", " *+")),
        (*SLASH_INLINE, HASH_COMMENT),
    ),
    "Python": Language(
        ".py .pyi .pyw SConstruct SConscript",
        (
            Rule(r"(?:def|async\s++def|class)\s++\w++\s*+[(:\[]"),
            Rule(r"type\s++\w++\s*+(?:\[.*?\]\s*+)?="),
        ),
        (_quoted('"""'), _quoted("'''")),
        HASH_INLINE,
    ),
    "Ruby": Language(
        ".rb .rake .gemspec Rakefile Gemfile",
        (
            Rule(r"(?:(?:private|protected|public|module_function)\w*+\s++)?+def\s++\S"),
            Rule(r"(?:class|module)\s++[A-Z:]"),
        ),
        (Block("\n=begin", "\n=end"), _here_document("<<", "(?:[-~]|(?=['\"A-Z]))")),
        HASH_INLINE,
    ),
    "Rust": Language(
        ".rs",
        (
            Rule(
                rf"{RUST_PREFIX}{RUST_QUALIFIERS}fn\s++[\w#]++",
                tail=rf"(?:[^;{{}}(\[/]++|{PARENS}|\[[^]]*+\]|{COMMENT})*+\{{",
            ),
            Rule(
                rf"{RUST_PREFIX}{RUST_QUALIFIERS}(?:(?:struct|enum|union|trait|macro)\s++\w"
                r"|macro_rules!\s*+\w|mod\s++\w++\s*+(?:\{|$))"
            ),
            Rule(rf"{RUST_PREFIX}type\s++\w++", tail=rf"(?:{ANGLES})?+\s*+="),
        ),
        (STAR_COMMENT, Block('r#"', '"#'), _quoted('"')),
        (SLASH_COMMENT, r"'\\?.'", r'r"[^"]*+(?:"|\Z)'),
    ),
    "Shell": Language(
        ".sh .bash .zsh .ksh .bats .bashrc .zshrc .profile .bash_profile",
        (
            Rule(r"function\s++[\w:.-]++\s*+(?:[({]|$)"),
            Rule(r"[\w:.+@-]++\s*+\(\s*+\)\s*+(?:[({#]|$)"),
        ),
        (_here_document("<<", r"-?+ *+\\?+"),),
        HASH_INLINE,
    ),
    "Swift": Language(
        ".swift",
        (
            Rule(
                rf"{SWIFT_PREFIX}(?:func\s[^(]++|(?:init[?!]?+|subscript)(?:{ANGLES})?+\s*+)(?=\()",
                tail=rf"{PARENS}(?:{PARENS}|[^\n{{}}(/]|\n\s*+(?=->|where|throws|async))*+{GAP}\{{",
            ),
            Rule(
                rf"{SWIFT_PREFIX}(?:(?:class|struct|enum|protocol|actor|typealias|macro)\s++"
                rf"(?!{_any('var let func')})[\w`]|deinit\s*+\{{)"
            ),
        ),
        (STAR_COMMENT, _quoted('"""')),
        (SLASH_COMMENT, DOUBLE_QUOTED),
    ),
    "TypeScript": Language(
        ".ts .tsx .mts .cts .vue .svelte",
        # Without a block, `name: (a: A) => B` may as well be a type.
        (*JS_RULES, Rule(JS_PAIR, tail=rf"function|class|{JS_ARROW}\s*+\{{")),
        (STAR_COMMENT, _quoted("`")),
        (*SLASH_INLINE, JS_REGEX),
    ),
}
