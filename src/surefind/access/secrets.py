"""What an answer must not add unasked: files of credentials, and lines that hold a secret."""

import re
from functools import lru_cache

_CREDENTIALS_FILE = re.compile(
    r"""(?:^|[/\\])(?:
        (?![^/\\]*\.(?:example|sample|template|dist|pub)$)
        (?: \.env(?:rc|[._-][^/\\]*)? | [^/\\]*\.env(?:\.(?:local|dev\w*|prod\w*|staging|test))?
          | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | [^/\\]*\.(?:pem|key|ppk|p8|p12|pfx|tfstate) )
      | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|s3cfg|my\.cnf|dev\.vars)
      | \.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|properties|tfvars))?
      | (?:client_secret|service[_-]?account)[^/\\]*\.json
      | kubeconfig | \.kube[/\\]config | \.docker[/\\]config\.json
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
# In these a value needs no quotes. So does one in a file with no suffix.
_SETTINGS_FILE = re.compile(
    r"(?i)(?:\.(?:ya?ml|properties|ini|cfg|cnf|conf|config|env|(?:ba|z)?sh|bat|mk|service|md|txt"
    r"|example|sample|template|dist)|(?:^|[/\\])(?:\.?[\w-]+|dockerfile\.\w+))$"
)
_YAML_FILE = re.compile(r"(?i)\.ya?ml\b")
# There `password` names a label.
_TRANSLATIONS = re.compile(r"(?:^|[/\\])(?:locales?|i18n|l10n|translations)[/\\]")

# The regexes below read text in lower case. Their repeats are bounded, so the time is linear.
_WORD = r"pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|key|auth|salt"
_QUOTED = r"""(?:\[\]byte\(|[brul@$]{0,2}\#{0,3})(?P<quote>["'`])(?:(?P=quote){2}\n?)?+
    (?=(?P<quoted>(?:(?!(?P=quote)).){0,200}))"""
_GIVEN = re.compile(
    rf"""(?P<word>{_WORD})(?P<ending>[\w-]{{0,40}}+)
    (?: ["'`]?[\])]?(?:\[\d{{0,5}}\])?[ \t]{{0,40}}+  # the name's end; then a type, and a sign
        (?:(?::[ ]?|(?<=[ ]))(?:[\w&'.<>|?\[\] ]|;[ ]\d){{1,30}}?(?==)
          | \{{[ ]get;[\w; ]{{0,30}}\}}[ ] )?
        (?P<sign>[=!]==?|:=|=>|<-|\?=|[=:]|\|\||\?\?|\bor\b)
      | ["']?(?P<call>[(,]|[ \t]value=|\n[ \t]{{1,40}}value:|[ \t]{{1,40}}+(?=["']))
      | >(?:<!\[cdata\[)?(?P<element>[^<]{{1,200}})</[\w:.-]{{0,40}}?(?P=word) )
    [ \t]{{0,40}}+(?:(?:[(\\]?\n\s{{0,80}}+|\()(?=["']))?
    (?:{_QUOTED}|(?=(?P<bare>.{{0,200}})))""",
    re.VERBOSE,
)
# A literal inside an expression, and what makes it the value: a fallback or a wrapper.
_INNER_LITERAL = re.compile(
    r"""(?P<giver>\bor[ ]|\|\||\?[?:]|\bdefault[ ]?[=:]|(?:env|get|fetch)\(["']\w+["'],
      | \b(?:from|some|encode|secretstr|string|bytes)\(|securestring[ ])?
    [ ]?b?(?P<quote>["'])(?P<text>.*?)(?P=quote)""",
    re.VERBOSE,
)
_NAME_START = re.compile(r"[\w.-]{0,40}$")
# Whatever is given to a name that ends so is a secret.
_SECRET_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase)|(?:_|\.|db|smtp)(?:pass|pwd)|^pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|sign(?:ing)?|encryption|auth|licen[sc]e|master|app|hmac|jwt"
    r"|aws|stripe|account)[_.-]?key(?:_base)?)(?:[_.-]?(?:\d+|prod\w*|dev|test|live|hash))?$"
)
# Under any other name that has one of the words, a secret is what looks made by a machine.
_RANDOM = re.compile(r"(?!/)(?=.*\d.*\d|.{16})(?=.*\d)(?=.*[a-z])[\w+/=!@#$%^&*~-]{8,}$")
_NO_SECRET = re.compile(
    r"""\W*$ | \$[{(\w][^-]*(?:-\})?$ | \{.*\}$ | <.*>[ \]]*$ | %\(?\w+[)%]?s?$  # a blank
    | (?:true|false|null|none|nil|yes|no|same-origin|include|omit)$
    | \)[.\[]  # the quote ended a string, as in split("token=")[1]""",
    re.VERBOSE,
)
# Each shape is tried only on a text that has one of its signs, which are far quicker to look for.
_SHAPES = {
    ("://",): r"""://[^\s/:@"']{0,100}:(?![$%{<*])[^\s/@"']{1,200}@""",  # a URL's password
    ("d=", "key=", "token="): r"(?:[;?&]|=[^\s,]{1,80} )"  # of a URL or a connection string
    r"""(?:password|pwd|(?:access_|api_?|account)(?:key|token))=[^\s;&"'`$%{<]{3}""",
    ("env ",): r"(?m)^env \w{0,40}(?:password|secret|token|api_key) +[^\s$]",  # a Dockerfile's
    ("bearer ", "basic "): r"(?:bearer|basic) (?=[\w.+/-]{0,40}\d)[\w.+/-]{16}",
    ("gh", "github_"): r"g(?<!\wg)(?:h[pousr]|ithub_pat)_[\w-]{16}",
    ("glpat-", "xox"): r"\b(?:glpat|xox[abp])-[\w-]{16}",
    ("k_live_", "sk-"): r"\b(?:[sr]k_live_|sk-(?:ant|proj)-)[\w-]{16}",
    ("akia", "eyj"): r"\bakia[a-z0-9]{16}\b|\beyj[\w-]{10,200}\.eyj",
}
_BY_SHAPE = [(signs, re.compile(shape)) for signs, shape in _SHAPES.items()]
# A private key: from its first line on, or up to its last, or just full lines of its body.
_KEY_LINE = r"""[ \t"'+#*]{0,40}+[A-Za-z0-9+/=]{1,76}+(?:\\[rn]|[ \t"'+,;\\]){0,8}+"""
_PRIVATE_KEY = re.compile(
    rf"""PRIVATE[ ]KEY(?:[ ]BLOCK)?-----(?:(?:\\[rn]|[ ]){{1,4}}[\w+/]{{20}}|
        [^\n]{{0,8}}\n(?P<body>(?:(?:{_KEY_LINE}|[\w -]{{1,40}}:[ ].{{1,80}})?(?:\n|\Z))+))
    | ^(?=.{{0,44}}[A-Za-z0-9+/]{{60}})(?=.*[a-z])(?=.*[A-Z]){_KEY_LINE}$(?:\n{_KEY_LINE}$)*
    | ^{_KEY_LINE}(?=\n.{{0,44}}-----END[ ][A-Z ]{{0,20}}PRIVATE)""",
    re.VERBOSE | re.MULTILINE,
)
_AS_X = bytes(ord("x") if chr(it).isalnum() or it in b"+/" else 0 for it in range(256))  # Base64's
# The ways in which a value goes on over several lines.
_YAML_BLOCK = re.compile(r"(?:[&!]\S{1,40} ){0,2}[|>][-+\d]{0,2}[ \t]*(?:#.{0,200})?\n")
_YAML_TEXT = r"(?![ \t]*[-#]|.*:(?:\s|$))"  # a line that is no item, comment or key
_HERE_DOCUMENT = re.compile(
    r"""(?:\$\(cat )?<<[-~<]?["']?(\w+).{0,80}(?=\n)(?:\n(?![ \t]*\1\b).*){0,100}"""
)
_BACKSLASHED_LINES = re.compile(r"(?:.{0,200}\S\\\n){0,100}.{0,200}")
_JOINED_LITERALS = re.compile(
    r"""(?m).{0,200}(?:(?<![,;])\n[ \t+]*+["'][^\n"']*+["'][ \t+\\,;)]*+$)*"""
)
_LONGEST_LITERAL = 4000
_DOCSTRING = re.compile(r':\n\s*"""')  # as below `class Token:`


@lru_cache(maxsize=64)
def is_credentials_file(path: str) -> bool:
    """By its name. A sample such as `.env.example` is not one, and is judged line by line."""
    return bool(_CREDENTIALS_FILE.search(path))


def lines_of_reach(path: str) -> int:
    """How far a secret can go on under the line that names it. A YAML block can hold a file."""
    return 500 if _YAML_FILE.search(path) else 12


def secret_lines(path: str, text: str) -> set[int]:
    """Which of some consecutive lines of a file must not be shown unasked, counting from 0."""
    if is_credentials_file(path):
        return set(range(text.count("\n") + 1))
    text = text.replace("\r\n", "\n")
    lower = text.lower()
    shapes = [shape for signs, shape in _BY_SHAPE if any(map(lower.__contains__, signs))]
    spans = [found.span() for shape in shapes for found in shape.finditer(lower)]
    if (given := [*_GIVEN.finditer(lower)]) and not _TRANSLATIONS.search(path):
        is_settings = bool(_SETTINGS_FILE.search(path))
        spans += filter(None, [_secret_in(found, path, is_settings) for found in given])
    keys = []
    if "PRIVATE" in text or b"x" * 60 in text.encode(errors="replace").translate(_AS_X):
        keys = [it.span("body" if it["body"] else 0) for it in _PRIVATE_KEY.finditer(text)]
    return _lines_of(lower, spans) | _lines_of(text, keys) if spans or keys else set()


def _secret_in(found: re.Match[str], path: str, is_settings: bool) -> tuple[int, int] | None:
    """Where the secret is, if what is given to this name is one."""
    text, start = found.string, found.start()
    kind = "element" if found["element"] else "quoted" if found["quote"] else "bare"
    value, at = found[kind].strip(), found.start(kind)
    is_below, is_expression = not value, False
    if kind == "bare":
        value = value.partition(" #")[0].rstrip(" ,;")
        here_document = _HERE_DOCUMENT.match(text, at)
        is_given = found["sign"] or "value" in (found["call"] or "")
        is_expression = not (is_settings or here_document or (value.isdigit() and value[3:]))
        if not is_given or (is_expression and "'" not in value and '"' not in value):
            return None
        is_below |= bool(here_document or _YAML_BLOCK.match(text, at))
    if _DOCSTRING.match(text, found.end("ending")):
        return None
    before = _NAME_START.search(text, max(start - 40, 0), start)
    name = (before[0] if before else "") + found["word"] + found["ending"]
    is_secret_name = bool(_SECRET_NAME.search(name))
    if is_expression:
        is_secret = is_secret_name and found["sign"] in ("=", ":=", ":", "=>", "<-")
        return found.span(kind) if is_secret and _has_literal(value, found["word"]) else None
    if is_secret_name and is_below:
        end = _end_of_value(found, kind, path)
        return (below, end) if (below := text.find("\n", at, end) + 1) else None
    is_label = " " in value and found["word"] in value  # such as "Enter your password"
    if is_label or _NO_SECRET.match(value):
        return None
    if found["call"] in ("(", ",") or found["sign"] in ("==", "===", "!=", "!=="):
        # Lists of names and lexers' tests of a token have these forms too.
        line = text[max(start - 60, 0) : start].rpartition("\n")[2]
        is_set = "set" in name or (found["call"] == "," and re.search(r"(env|get|define)", line))
        is_secret_name &= bool(is_set or (found["sign"] and found["word"] != "token"))
    if not (is_secret_name or _RANDOM.match(value)):
        return None
    return at, _end_of_value(found, kind, path)


def _has_literal(expression: str, word: str) -> bool:
    """Whether it may give one of its literals. One with the name's `word` is a key or a label."""
    return any(
        word not in it["text"] and not _NO_SECRET.match(it["text"])
        for it in _INNER_LITERAL.finditer(expression)
        if it["giver"] or _RANDOM.match(it["text"])
    )


def _end_of_value(found: re.Match[str], kind: str, path: str) -> int:
    """Where a value ends, which may be lines below its name."""
    text, (at, end), rest = found.string, found.span(kind), None
    head = text[max(at - 200, 0) : at].rpartition("\n")[2]
    if kind == "bare":
        is_block = _YAML_BLOCK.match(text, at)
        if is_block or (_YAML_FILE.search(path) and head.rstrip().endswith(":")):
            deeper = len(head) - len(head.lstrip(" \t-")) + 1
            line = rf"\n(?:[ \t]*+\n)*+[ \t]{{{deeper}}}{'' if is_block else _YAML_TEXT}.*"
            rest = re.compile(rf".{{0,400}}(?:{line}){{0,500}}").match(text, at)
        else:
            rest = _HERE_DOCUMENT.match(text, at) or _BACKSLASHED_LINES.match(text, at)
    elif kind == "quoted" and found["sign"]:
        quote = found["quote"] * (3 if found["quote"] * 3 in found[0] else 1)
        if quote[1:] or head.count(quote) % 2:  # or else it ends a string, as in "token=" + token
            end = at + len(text[at : at + _LONGEST_LITERAL].partition(quote)[0])
        rest = None if quote[1:] else _JOINED_LITERALS.match(text, end)
    return rest.end() if rest else end


def _lines_of(text: str, spans: list[tuple[int, int]]) -> set[int]:
    lines: set[int] = set()
    line = position = 0
    for start, end in sorted(spans):
        line += text.count("\n", position, start)
        position = start
        lines.update(range(line, line + text.count("\n", start, end - 1) + 1))
    return lines
