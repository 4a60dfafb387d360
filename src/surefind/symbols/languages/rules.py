"""Each language's line rules, and the pieces that they share."""

from ..line_rules import Block, LineRule, LineRules


def any_word(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})\b"


def modifiers(words: str) -> str:
    return rf"(?:{any_word(words)}\s++)*+"


def nested(opener: str, closer: str, atom: str, depth: int) -> str:
    """Balanced brackets around `atom`s."""
    inner = f"|{nested(opener, closer, atom, depth - 1)}" if depth > 1 else ""
    return f"{opener}(?:{atom}{inner})*+{closer}"


def quoted(quote: str) -> Block:
    """A string of several lines with backslash escapes."""
    plain = rf"[^{quote[0]}\\]++|\\.|(?!{quote}){quote[0]}"
    return Block(quote, quote, rf"{quote}(?:{plain})*+(?:{quote}|\Z)")


def here_document(opener: str, flags: str) -> Block:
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
ANGLES = nested("<", ">", r"[^<>=;-]++|[=-]>?+", 4)
ANNOTATIONS = r"(?:@(?!interface)[\w.:]++(?:\([^()]*+\))?+\s++)*+"

# Pieces of tails.
COMMENT = rf"{SLASH_COMMENT}|/\*.*?\*/"
GAP = rf"(?:\s++|{COMMENT})*+"
PARENS = nested(r"\(", r"\)", rf"""[^()"'/]++|{COMMENT}|{DOUBLE_QUOTED}|'\\?.'|["'/]""", 5)
BRACE_FIRST = rf"(?:[^;{{}}/]++|{COMMENT})*+\{{"  # a body comes before the statement ends

# C, C++ and Objective-C.
_C_STATEMENT = any_word(
    "if else for while switch return do case goto sizeof new delete throw catch"
    " __acquires __releases __must_hold"
)
_ATTRIBUTE = rf"(?:(?:__\w++|alignas|[A-Z_]{{4,}}+)\s*+{PARENS}|\[\[[^]]*+\]\])"
_TEMPLATE = rf"(?:template\s*+{ANGLES}\s*+)*+"
_WORD = rf'(?:{_ATTRIBUTE}(?=\s++\w)|(?!operator\b)(?:\w++|::)++(?:{ANGLES}(?:::\w++)*+)?+|"C")'
_C_RESULT = rf"(?:{_WORD}[\s*&]++(?=[\w~:]))"
_C_NAME = rf"(?:\w++(?:{ANGLES})?+::)*+(?:operator\b\s*+(?:\(\)|[^(;]++)|~?\w++(?:{ANGLES})?+)\s*+"
_CONSTRUCTOR = r"~|operator\b|[A-Z]\w*?[a-z]|\w++(?:::|\([^()]*+\) *+: *+\w++[({])"
_C_BODY = (
    rf"{PARENS}(?:\s++|{COMMENT}|&|\[\[[^]]*+\]\]|->[^;{{=]++"
    rf"|(?:{any_word('const volatile noexcept override final throw try')}"
    rf"|[_A-Z]\w++)(?:{PARENS})?+)*+"
    rf"(?:\{{|:(?!:)\s*+[\w:]++\s*+[(<{{]|requires\b{BRACE_FIRST})"
)
_NOT_IN_MACRO = r"(?!.*+(?<=\\))"
_C_RULES = (
    LineRule(r"#\s*+define\s++\w"),
    LineRule(rf"typedef\b{_NOT_IN_MACRO}"),
    LineRule(rf"\}}(?<![ \t]\}})\s*+(?:{_ATTRIBUTE}\s*+)?+\*?\w[\w\s,*]*+;", within=r"typedef\b"),
    LineRule(
        rf"{NO_SEMICOLON}{_TEMPLATE}{modifiers('static const extern')}"
        rf"(?:struct|union|class|enum(?:\s++class|\s++struct)?+)\b{_NOT_IN_MACRO}"
        rf"(?:\s*+{_ATTRIBUTE}|\s++(?:[A-Z_]++|__\w++)(?=\s++\w))*+"
        rf"\s*+[\w:]*\w(?:{ANGLES})?+(?:\s++final)?+\s*+(?=[{{:/]|$)",
        tail=rf"{GAP}(?:\{{|:{BRACE_FIRST})",
    ),
)
_C_FUNCTION = LineRule(
    rf"{NO_SEMICOLON}(?!{_C_STATEMENT}){_TEMPLATE}"
    # With no return type on the line, only a constructor may be indented.
    rf"(?:{_C_RESULT}++|{UNINDENTED}\**+|(?={_CONSTRUCTOR})){_C_NAME}(?=\()"
    rf"{_NOT_IN_MACRO}",
    tail=_C_BODY,
)
_ALIAS = LineRule(rf"{_TEMPLATE}(?:using|concept)\s++\w++(?:\s++\w++(?:{PARENS})?+)*+\s*+=")
_SELECTOR = LineRule(
    rf"{UNINDENTED}[-+]\s*+{PARENS}\s*+\w++", tail=r"[^;{}]*+;?+\s*+\{", kind="method"
)
_OBJECTIVE_C_TYPES = (
    LineRule(r"@(?:interface|implementation)\s++\w++(?!\s*+\()", kind="class"),
    LineRule(r"@protocol\s++\w++(?!\s*+[;,])", kind="interface"),
)
C = LineRules((*_C_RULES, _C_FUNCTION), (STAR_COMMENT,), SLASH_INLINE)
CPP = LineRules((*_C_RULES, _ALIAS, _C_FUNCTION), (STAR_COMMENT, Block('R"(', ')"')), SLASH_INLINE)
OBJECTIVE_C = LineRules((*_OBJECTIVE_C_TYPES, _SELECTOR, *C.rules), C.blocks, C.inline)
C_HEADER = LineRules((*_OBJECTIVE_C_TYPES, _SELECTOR, *CPP.rules), CPP.blocks, CPP.inline)

# JavaScript and TypeScript.
# Functions that are known to return one.
WRAPPERS = (
    r"(?:\w++\.)?+(?:forwardRef|memo|lazy|observer|useCallback|defineComponent"
    r"|debounce|throttle|memoize|once|promisify)"
)
# Functions that take one, and return something else.
NOT_WRAPPERS = (
    r"(?:set(?:Timeout|Interval|Immediate)|map|flatMap|filter|reduce|find\w*|some|every|sort"
    r"|toSorted|from|replace\w*|then|catch|finally|on|listen|createServer)\b"
)
_NAME = r"[\w$#]++"
_EXPORT = modifiers("export default declare abstract")
_MEMBER = modifiers("public private protected static override readonly")
_BRACES = nested(r"\{", r"\}", "[^{}]++", 3)
_TYPE_PART = rf"[|&]\s*+{_BRACES}|{ANGLES}|{PARENS}|[^;{{}}=<(\n]"
_RETURN_TYPE = rf"(?::\s*+(?:{_BRACES})?+(?:{_TYPE_PART})*+)?+"
_BODY = (
    rf"(?:{ANGLES})?+\s*+{PARENS}{GAP}"
    rf"(?::\s*+(?:{_BRACES})?+(?:{_TYPE_PART}|=>(?!\s*+\{{)|\n\s*+(?=[|&?:]))*+)?+\s*+\{{"
)
_KEY = r"""(?:[\w$#.]++|'[^']*+'|"[^"]*+"|\[[^]]*+\])"""
_ARROW = rf"(?:{_NAME}|(?:{ANGLES})?+{PARENS})\s*+{_RETURN_TYPE}=>"
# The start of a function or class that is a value, seen but not consumed.
_VALUE = (
    rf"(?:async\b\s*+)?+"
    rf"(?=function\b|class\b|{_NAME}\s*+=>|[(<].*=>|[(<][^()]*+$|<.*\($|{WRAPPERS}[(<])"
)
_JS_RULES = (
    LineRule(
        rf"{_EXPORT}(?:class(?:\s++[\w$]|\s*+\{{)|(?:const\s++)?+"
        rf"(?:interface|enum|namespace|type)\s++[\w$.]++\s*+(?:[<={{]|extends\b|$))"
    ),
    LineRule(
        rf"(?:return\s++|{_EXPORT})(?:async\s++)?+function\b"
        rf"(?:[\s*]++[\w$]++|(?<=default function)[\s*]*+)\s*+(?=[(<])",
        tail=_BODY,
    ),
    LineRule(
        rf"{_EXPORT}{_MEMBER}(?:(?:const|let|var)\s++)?+{_KEY}\s*+(?::[^=(]++)?+=(?![=>])\s*+"
        rf"(?:[\w$.]++\s*+=\s++)*+{_VALUE}",
        tail=rf"function|class|{_ARROW}|{WRAPPERS}",
    ),
    LineRule(
        rf"{NO_SEMICOLON}"
        rf"(?!{any_word('if for while switch catch with return await super function')})"
        rf"{_MEMBER}(?:{any_word('async get set')}\s++(?!\())*+(?:\*\s*+)?+(?![\w$]*+\.){_KEY}\s*+"
        rf"(?=[(<](?!['\"`])(?:.*\{{|[^)]*+$|.*\)$))",
        tail=_BODY,
    ),
)
_PAIR = rf"{_KEY}\s*+:\s*+{_VALUE}"
_REGEX = r"/(?<=[=(,:\s]/)(?![*\s])(?:[^/\\\n[]++|\\.|\[[^]\n]*+\])++/"
_WRAPPED_EXPORT = LineRule(
    rf"(?:export\s++const\s++|(?:module\.)?+exports\.){_NAME}"
    rf"(?=\s*+=\s*+(?!{NOT_WRAPPERS}){_NAME}\((?:async\s*+)?+(?:function\b|\([^()]*+\)\s*+=>))",
    kind="function",
)
# Without a block, `name: (a: A) => B` may as well be a type.
_TYPED_PAIR = LineRule(_PAIR, tail=rf"function|class|{_ARROW}\s*+\{{")
_FLOW_RESULT = r"(?:void(?!\s++[\w(])|boolean|string|number|mixed|any|Promise(?=<))\b"
_PLAIN_PAIR = LineRule(_PAIR, tail=rf"function|class|{_ARROW}(?!\s*+{_FLOW_RESULT})")
JAVASCRIPT = LineRules(
    (*_JS_RULES, _WRAPPED_EXPORT, _PLAIN_PAIR), (STAR_COMMENT, quoted("`")), (*SLASH_INLINE, _REGEX)
)
TYPESCRIPT = LineRules((*JAVASCRIPT.rules[:-1], _TYPED_PAIR), JAVASCRIPT.blocks, JAVASCRIPT.inline)

# Java and C#.
_JAVA_STATEMENT = any_word("return new throw else await yield case assert using in is as var")
_JAVA_TYPE = rf"(?:(?:global::)?+[\w.]++(?:{ANGLES})?+|\([^()]*+\))[?*]?+(?: ?+\[,*+\]\??+)*+"
_MODIFIERS = modifiers(
    "public private protected internal static final abstract sealed non-sealed strictfp default"
    " synchronized native partial readonly ref unsafe virtual override async extern file"
)
_JAVA_PREFIX = rf"{ANNOTATIONS}(?:(?:\[[^]]*+\]|/\*[^*]*+\*/)\s*+)*+{_MODIFIERS}"
_JAVA_NAME = rf"(?:(?<=operator )[^\w\s(]++|[\w.]++(?:{ANGLES}\.\w++)?+)"
_JAVA_RULES = (
    LineRule(
        rf"{_JAVA_PREFIX}(?:class|@?interface|enum|record|struct|delegate)\s++(?!instanceof)\w"
    ),
    LineRule(
        rf"(?=[^(]*+\()(?:{NO_SEMICOLON}|(?=.*=>))(?!{_JAVA_STATEMENT}){_JAVA_PREFIX}{ANNOTATIONS}"
        rf"(?:{ANGLES}\s*+)?+(?:(?:{_JAVA_TYPE}\s++(?!\())++{_JAVA_NAME}"
        rf"|~?[A-Z](?=\w*?[a-z]|(?<=[a-z] .))\w*+)(?:{ANGLES})?+\s*+(?=\()",
        tail=rf"{PARENS}{GAP}(?:\{{|=>|(?:throws|where)\b[^;{{=]*+[{{=]|:\s*+(?:base|this)\b)",
    ),
)
JAVA = LineRules(_JAVA_RULES, (STAR_COMMENT, quoted('"""')), SLASH_INLINE)
C_SHARP = LineRules(
    _JAVA_RULES,
    (STAR_COMMENT, Block('"""', '"""'), Block('@"', None, r'@"(?:[^"]++|"")*+(?:"|\Z)')),
    SLASH_INLINE,
)

CSS = LineRules(
    (
        LineRule(r"@mixin\s++[\w-]++", kind="mixin"),
        LineRule(r"@function\s++[\w-]++", kind="function"),
    ),
    (STAR_COMMENT,),
    SLASH_INLINE,
)

_DART_TYPE = rf"(?:[\w.]++(?:{ANGLES})?+\??+\s++)"
_DART_STATEMENT = any_word("if for while switch catch return await else throw new on assert")
DART = LineRules(
    (
        LineRule(
            rf"{modifiers('abstract base final sealed interface')}"
            r"(?:mixin class|class|mixin|enum|extension(?: type)?+)\s++(?!on )\w++",
            kind="class",
        ),
        LineRule(rf"{_DART_TYPE}+?get\s++\w++(?=\s*+(?:\{{|=>|async))", kind="function"),
        LineRule(r"(?:(?:external|const)\s++)*+factory\s++[\w.]++", kind="function"),
        LineRule(
            rf"(?!{_DART_STATEMENT}){_DART_TYPE}++\w++(?=(?:{ANGLES})?+\()",
            tail=rf"(?:{ANGLES})?+{PARENS}\s*+(?:a?sync\*?+\s*+)?+(?:\{{|=>)",
            kind="function",
        ),
    ),
    (STAR_COMMENT, quoted('"""'), quoted("'''")),
    SLASH_INLINE,
)

ELIXIR = LineRules(
    (
        LineRule(r"def(?:module|protocol)\s++[A-Z][\w.]*+", kind="module"),
        LineRule(r"@(?:typep?+|opaque)\s++\w++", kind="type"),
        LineRule(
            r"def(?:macro)?+p?+\s++(?!unquote\()\w++[?!]?+",
            tail=rf"(?:{PARENS})?+(?:\s++when\b|,|\s++do\b)",
            kind="function",
        ),
    ),
    (quoted('"""'), quoted("'''")),
    HASH_INLINE,
)

_UNCALLED = r"(?:[^\n]*?\{(?=\r?\n).*?\n\}|[^\n]*\})(?=\r?\n)"
GO = LineRules(
    (
        LineRule(r"type\s++\w"),
        LineRule(
            rf"{UNINDENTED}func\s*+(?:\([^)]*+\)\s*+)?+\w++(?=[(\[])",
            tail=rf"(?:{PARENS}|(?:interface|struct)\{{\}}|[^\n{{(/])*+\{{",
        ),
        LineRule(rf"{UNINDENTED}var\s++\w++\s*+=\s*+(?=func\()", tail=_UNCALLED),
        LineRule(r"(?<=^\t)\w++\s++(?:struct|interface)\s*+\{", within=r"type\s*+\("),
    ),
    (STAR_COMMENT, Block("`", "`")),
    SLASH_INLINE,
)

HCL = LineRules(
    (LineRule(rf'{UNINDENTED}[\w-]++(?:\s++"[^"]++")++(?=\s*+\{{)', kind="block"),),
    (STAR_COMMENT, here_document("<<", "-?+")),
    (HASH_COMMENT, SLASH_COMMENT, DOUBLE_QUOTED),
)

_KOTLIN_PREFIX = ANNOTATIONS + modifiers(
    "public private protected internal open abstract final override sealed data enum annotation"
    " inner value inline suspend operator infix tailrec actual expect companion"
)
KOTLIN = LineRules(
    (
        LineRule(
            rf"{_KOTLIN_PREFIX}(?:(?:class|(?:fun\s++)?+interface|typealias|object)\s++[\w`]"
            r"|(?<=companion )object\b)"
        ),
        LineRule(
            rf"{_KOTLIN_PREFIX}(?:fun\s[^(]++|constructor\s*+)(?=\()",
            tail=rf"{PARENS}(?:{PARENS}|[^\n{{=(/])*+{GAP}(?:[{{=]|where\b|(?<=\)))",
        ),
    ),
    (STAR_COMMENT, Block('"""', '"""')),
    SLASH_INLINE,
)

LUA = LineRules(
    (
        LineRule(r"(?:local\s++)?+function\s++[\w.:]++", kind="function"),
        LineRule(r"(?:local\s++)?+[\w.]++(?=\s*+=\s*+function\b)", kind="function"),
    ),
    (Block("--[[", "]]"), Block("[[", "]]"), Block("[=[", "]=]")),
    (r"--[^\n]*+", DOUBLE_QUOTED, SINGLE_QUOTED),
)

PHP = LineRules(
    (
        LineRule(rf"{modifiers('abstract final readonly')}(?:class|interface|trait|enum)\s++\w"),
        LineRule(
            rf"{modifiers('public private protected static final')}function\s++&?\s*+\w++\s*+",
            tail=PARENS + BRACE_FIRST,
        ),
    ),
    (STAR_COMMENT, here_document("<<<", " *+")),
    (*SLASH_INLINE, HASH_COMMENT),
)

PYTHON = LineRules(
    (
        LineRule(r"(?:def|async\s++def|class)\s++\w++\s*+[(:\[]"),
        LineRule(r"type\s++\w++\s*+(?:\[.*?\]\s*+)?="),
        # With no spaces around `=`, or a comma at the end, it is a keyword argument.
        LineRule(r"\w++(?=(?::[^=]++| ++)= *+lambda\b(?!.*+(?<=,)))", kind="function"),
    ),
    (quoted('"""'), quoted("'''")),
    HASH_INLINE,
)

RUBY = LineRules(
    (
        LineRule(r"(?:(?:private|protected|public|module_function)\w*+\s++)?+def\s++\S"),
        LineRule(r"(?:class|module)\s++[A-Z:]"),
    ),
    (Block("\n=begin", "\n=end"), here_document("<<", "(?:[-~]|(?=['\"A-Z]))")),
    HASH_INLINE,
)

_RUST_PREFIX = r"(?:#\[[^]]*+\]\s*+)*+(?:pub(?:\([^)]*+\))?+\s++)?+"
_QUALIFIERS = r'(?:(?:default|const|async|unsafe|safe|auto|extern|"[\w-]++")\s++)*+'
RUST = LineRules(
    (
        LineRule(
            rf"{_RUST_PREFIX}{_QUALIFIERS}fn\s++[\w#]++",
            tail=rf"(?:[^;{{}}(\[/]++|{PARENS}|\[[^]]*+\]|{COMMENT})*+\{{",
        ),
        LineRule(
            rf"{_RUST_PREFIX}{_QUALIFIERS}(?:(?:struct|enum|union|trait|macro)\s++\w"
            r"|macro_rules!\s*+\w|mod\s++\w++\s*+(?:\{|$))"
        ),
        LineRule(rf"{_RUST_PREFIX}type\s++\w++", tail=rf"(?:{ANGLES})?+\s*+="),
    ),
    (STAR_COMMENT, Block('r#"', '"#'), quoted('"')),
    (SLASH_COMMENT, r"'\\?.'", r'r"[^"]*+(?:"|\Z)'),
)

_SCALA_PREFIX = ANNOTATIONS + (
    r"(?:(?:private|protected|override|final|sealed|abstract|implicit|case|inline|opaque|open)\b"
    r"(?:\[\w++\])?+\s++)*+"
)
SCALA = LineRules(
    (
        LineRule(rf"{_SCALA_PREFIX}(?:class|trait|object|enum|type)\s++\w"),
        LineRule(
            rf"{_SCALA_PREFIX}def\s++\w++",
            tail=rf"(?:{PARENS}|=>|[^\n=({{])*+[={{]",
            kind="function",
        ),
    ),
    (STAR_COMMENT, Block('"""', '"""')),
    (SLASH_COMMENT, DOUBLE_QUOTED, r"'\\?.'"),
)

SHELL = LineRules(
    (
        LineRule(r"function\s++[\w:.-]++\s*+(?:[({]|$)"),
        LineRule(r"[\w:.+@-]++\s*+\(\s*+\)\s*+(?:[({#]|$)"),
    ),
    (here_document("<<", r"-?+ *+\\?+"),),
    HASH_INLINE,
)

_SWIFT_PREFIX = ANNOTATIONS + modifiers(
    "public private fileprivate internal package open final static override mutating nonmutating"
    r" required convenience indirect nonisolated dynamic prefix postfix class(?=\s+func)"
)
SWIFT = LineRules(
    (
        LineRule(
            rf"{_SWIFT_PREFIX}(?:func\s[^(]++|(?:init[?!]?+|subscript)(?:{ANGLES})?+\s*+)(?=\()",
            tail=rf"{PARENS}(?:{PARENS}|[^\n{{}}(/]|\n\s*+(?=->|where|throws|async))*+{GAP}\{{",
        ),
        LineRule(
            rf"{_SWIFT_PREFIX}(?:(?:class|struct|enum|protocol|actor|typealias|macro)\s++"
            rf"(?!{any_word('var let func')})[\w`]|deinit\s*+\{{)"
        ),
    ),
    (STAR_COMMENT, quoted('"""')),
    (SLASH_COMMENT, DOUBLE_QUOTED),
)

SQL_KINDS = {  # by the word after CREATE
    **{kind: kind for kind in ("table", "view", "index", "trigger", "sequence", "type")},
    **dict.fromkeys(("function", "procedure", "proc", "aggregate"), "function"),
    "domain": "type",
}
_PART = r"""(?:[\w$#@]++|"[^"\n]++"|`[^`\n]++`|\[[^]\n]++\])"""
_CREATE = (
    r"create\s++(?:(?:or\s++(?:replace|alter)|temp|temporary|global|local|unlogged"
    r"|foreign|virtual|external"
    r"|materialized|recursive|unique|clustered|nonclustered|fulltext|spatial|constraint|event"
    r"|(?:definer|algorithm)\s*+=\s*+\S++|sql\s++security\s++\w++)\s++)*+"
)
_OPTIONS = r"\s++(?:concurrently\s++)?+(?:if\s++not\s++exists\s++)?+(?!on\b)"
SQL_HEAD = (
    rf"(?i)(?:{_CREATE}|alter\s++(?=table))({'|'.join(SQL_KINDS)}){_OPTIONS}"
    rf"((?:{_PART}\.)*+)({_PART})"
)
_LITERALS = (
    Block("$", None, r"(?P<tag>\$(?<![\w$]\$)\w*+\$).*?(?:(?P=tag)|\Z)"),
    Block("'", "'", r"'(?:[^'\\]++|\\(?:[^']|'(?![\s,;)]))?+)*+(?:'|\Z)"),
)
SQL = LineRules(
    tuple(
        LineRule(rf"(?i:{_CREATE}{word}{_OPTIONS})(?:{_PART}\.)*+{_PART}", kind=kind)
        for word, kind in SQL_KINDS.items()
    ),
    (STAR_COMMENT, *_LITERALS),
    (r"--[^\n]*+", DOUBLE_QUOTED, r"`[^`\n]*+`"),
)
