"""C and C++ reduced to what a parser can read without a preprocessor, on the same lines.

Bodies are most of the text and hold most of the macros, so leaving them out makes parsing both
quicker and surer.
"""

import re

from ..outline import Entry, NoOutlineError
from .blocks import ELIDED, does_nothing
from .reading import Reading, own_lines

try:
    from ..._kernel import c_code, c_statements, closing_brace
except ImportError:
    raise NoOutlineError("C's family is read by the kernel, which is missing") from None

MACRO_TYPE = "defined_by_macro"  # the return type that is given to `TEST(suite, name) {`

_LONGEST_HEAD = 500

_DIRECTIVE = re.compile(rb"#[ \t]*(\w*)[ \t]*(\w*)")
_PARENS = rb"\([^(){};]*(?:\([^(){};]*(?:\([^(){};]*\)[^(){};]*)*\)[^(){};]*)*\)"
# Names that begin with two underscores are also types and functions, so these are listed.
_ANNOTATION = re.compile(
    rb"__(?<!\w__)(?:(?:attribute(?:__)?|declspec|aligned|printf|scanf|section|acquires|releases"
    rb"|must_hold|cond_acquires|(?:re)?alloc_size|counted_by|nonnull|diagnose_as)\s*%b"
    rb"|\w+(?= (?:static|inline|struct|union|enum|void|int|bool) )"
    rb"|(?:\w*(?:init|exit)(?:data|const|conf)?(?:_or_module|_memblock)?|user|iomem|rcu|percpu|force"
    rb"|(?:always|maybe)_\w+|must_check|read_mostly|ro_after_init|packed|weak|cold|pure|sched|ref"
    rb"|refdata|used|unused|noreturn|visible|kprobes|bitwise|malloc|latent_entropy|no_\w+|noclone"
    rb"|\w*cacheline_\w+|\w*aligned_\w*(?:data|bss)|(?:randomize|no_randomize)_layout|lockfunc"
    rb"|attribute_\w+|irq_entry|net_init|THROW\w*|wur|BEGIN_DECLS|END_DECLS|extension__|restrict"
    rb"|nocast|deprecated|private|cpuidle|softirq_entry|flatten|noinline)\b(?!\s*\()) *" % _PARENS
)
_BEFORE_BODY = re.compile(rb"(?:\)(?![\w\s,&*]*>)[\w\s&:<>,*-]*|=\s*)\Z")
_TYPE_HEAD = re.compile(rb"\b(?:struct|union|enum|class|namespace)\b")
_TYPE_START = (
    rb"[ \t]+(?:static |const )*(?:typedef |using \w+ =|enum\s*\{"
    rb"|(?:struct|union|enum|class) \w+(?: :[^;{]*)?\s*\{)"
)
_LOCAL_TYPE = re.compile(rb"\n" + _TYPE_START)
_PARAMETERS = re.compile(rb"\((?:const|struct|unsigned|int|void|char|long|enum) [^(){};]*\)")
_BODY_END = re.compile(rb"\n\}|(?=\n\r?\n[A-Za-z_]\w*[ (])|\Z")
_END_IN_MARGIN = re.compile(rb"\n\}(?=\s*\n[A-Za-z_])")
_TYPE_ATTRIBUTE = re.compile(rb"\s*(?:typedef )?(?:struct|union|enum|class) +\w+ *\(")
_MACRO = rb"[A-Z_][A-Z\d_]{3,}\b"
# Macros that can only be attributes: in `class API Name`, `) LOCKED(m) {`, `API Type f()`
# and `using Id OLD = int`.
_ATTRIBUTE_MACRO = re.compile(
    rb"(\b(?:class|struct) +)%(macro)b(?:%(parens)b)?(?=\s+(?!final\b)\w+\s*(?:final\s*)?[:{])"
    rb"|(\)(?: const)?(?: override)?)(?:\s+%(macro)b(?:%(parens)b)?)+(?=\s*;|[ \t]*\{)"
    rb"|(\busing +\w+)(?:\s+\w+(?:%(parens)b)?)+(?=\s*=)"
    rb"|(\n[ \t]*)%(macro)b(?:%(parens)b)?(?=\s+(?:static|inline|extern|virtual|explicit|constexpr"
    rb"|void|int|bool|char|unsigned|class|struct|typedef|template|std::)\b"
    rb"| +(?!const\b)[\w:]+[\s*&]+(?:const )?(?!%(macro)b)\w+[(;])"
    % {b"macro": _MACRO, b"parens": _PARENS}
)
_ENUM = re.compile(rb"enum\b[^;{}()]*\{[^{};]*\}")
# As in `Flood UMETA(DisplayName = "In"),` and `int size GUARDED_BY(lock);`.
_ENUMERATOR_MACRO = re.compile(rb"(?<=\w)(?:[ \t]+%b(?:%b)?)+(?=\s*[,=}])" % (_MACRO, _PARENS))
# As in `} Page, FAR_POINTER PagePointer;`.
_DECLARATORS = re.compile(rb"\}[\w\s*]++,[\w\s,*]++;")
_DECLARATOR_MACRO = re.compile(rb"(?<=,)\s+%b(?= +\w)" % _MACRO)
_FIELD_MACRO = re.compile(rb" \w*GUARDED_BY\w*%b" % _PARENS)
_MACRO_CALL = re.compile(
    rb"\n([ \t]*)((?:static |const |extern )*)(%b)[ \t]*(%b)?(?=[ \t\r]*[\n;]|\s*\{)(\s*[{:,=;(])?"
    % (_MACRO, _PARENS)
)
_VARIABLE_MACRO = re.compile(
    rb"(?:DEFINE|DECLARE)_\w*(?:MUTEX|LOCK|SEM|PER_CPU|BITMAP|ID[AR]|XARRAY|KEY|WORK|COMPLETION"
    rb"|TIMER|HASHTABLE|SRCU)|\w*_HEAD$"
)
_SELECTOR_REST = re.compile(rb"(?<!:):(?!:)[^,]*")  # as in `EXPORT_METHOD(open:(id)door)`
_WORD = re.compile(rb"\w+")
# A macro that only announces a name, or whose text, in group 2, may do nothing.
_IDLE_MACRO = re.compile(
    rb"(?s)#\s*define\s+(\w+)(?:\s+\1|\([^()]*\)[\s\\]*(?:do\s*\{\s*\}\s*while\s*\(0\)|(.*)))\s*"
)


def skeleton_of(text: bytes) -> tuple[bytes, Reading]:
    """With the reading of what it lacks: comments, directives and statements."""
    code, taken_out = _preprocess(text)
    taken_out.blocks = c_statements(code)
    return _reduced(code), taken_out


def _reduced(code: bytes) -> bytes:
    code = _ANNOTATION.sub(lambda found: _blank(found).strip(b" "), _without_bodies(code))
    if not code.islower():
        code = _ENUM.sub(lambda enum: _ENUMERATOR_MACRO.sub(_blank, enum[0]), code)
        code = _DECLARATORS.sub(lambda names: _DECLARATOR_MACRO.sub(_blank, names[0]), code)
        code = _FIELD_MACRO.sub(_blank, code) if b"GUARDED_BY" in code else code
        code = _MACRO_CALL.sub(_plain_call, b"\n" + code)
        code = _ATTRIBUTE_MACRO.sub(_without_attribute, code)[1:]
    return _PARAMETERS.sub(lambda found: b"(%b)" % _blank(found), code)


def _without_attribute(found: re.Match[bytes]) -> bytes:
    kept = found[found.lastindex or 0]
    return kept + b"\n" * found[0].count(b"\n", len(kept))


def _blank(found: re.Match[bytes]) -> bytes:
    return b"\n" * found[0].count(b"\n") or b" "


def _preprocess(text: bytes) -> tuple[bytes, Reading]:
    """Drops comments, the text of literals and directives. Keeps every branch that stands alone."""
    plain, places = c_code(text)
    code, taken_out = bytearray(plain), Reading()
    branches: list[tuple[int, bool]] = []  # where each starts in the code, and whether it must go
    for start, end, line, at in places:
        if not (directive := _DIRECTIVE.match(text, start)):
            taken_out.comments.append(own_lines(text, start, end, line))
        elif (word := directive[1]) in (b"include", b"import"):
            taken_out.imports.append((line, line))
        elif word == b"define" and (name := directive[2].decode()):
            taken_out.entries.append(_macro(name, text[start:end].rstrip(), line))
        elif word.startswith(b"if"):
            branches.append((at, False))
        elif word.startswith((b"el", b"endif")) and branches:
            opened, must_go = branches.pop()
            if must_go:
                code[opened:at] = re.sub(rb"\S", b" ", code[opened:at])
            if word != b"endif":
                branches.append((at, must_go or _is_partial(code[opened:at])))
    return bytes(code), taken_out


def _macro(name: str, source: bytes, line: int) -> Entry:
    idle = _IDLE_MACRO.fullmatch(source)
    is_stub = bool(idle and does_nothing(b"return " + (idle[2] or b"")))
    return Entry(name, name, "macro", line, line + source.count(b"\n"), line, is_stub=is_stub)


def _is_partial(branch: bytearray) -> bool:
    """Whether the next branch would repeat the opening or closing of something."""
    is_header = branch.rstrip().endswith(b")") and b";" not in branch
    return is_header or branch.count(b"{") != branch.count(b"}")


def _without_bodies(code: bytes) -> bytes:
    """Empties the braces of functions and initializers, and closes open ones."""
    pieces: list[bytes] = []
    done = at = 0
    lacks_a_brace = code.count(b"{") > code.count(b"}")
    while (brace := code.find(b"{", at)) >= 0:
        head = code[max(at, code.rfind(b";", at, brace), brace - _LONGEST_HEAD) : brace]
        at = brace + 1
        if not _opens_body(head):
            continue
        end = closing_brace(code, at)
        if end is None:
            end = next(_BODY_END.finditer(code, at)).end()
        elif lacks_a_brace and (sooner := _END_IN_MARGIN.search(code, at, end)):
            end = sooner.end()  # it has taken the brace of the namespace around it
        elif does_nothing(code[at : end - 1].strip()) or _LOCAL_TYPE.search(code, at, end):
            continue
        last_line = code[max(at, code.rfind(b"\n", at, end) + 1) : end]
        indentation = last_line[: -len(last_line.lstrip(b" \t"))]
        pieces += code[done:at], ELIDED, b"\n" * code.count(b"\n", at, end), indentation, b"}"
        done = at = end
    pieces.append(code[done:])
    return b"".join(pieces)


def _opens_body(head: bytes) -> bool:
    found = _BEFORE_BODY.search(head)
    if not found or _TYPE_HEAD.search(found[0]):
        return False
    # The parenthesis may end an attribute, as in `struct aligned(8) name {`.
    return not _TYPE_ATTRIBUTE.match(head, head.rfind(b"\n", 0, found.start()) + 1)


def _plain_call(found: re.Match[bytes]) -> bytes:
    """A macro that stands as a statement is dropped, unless it defines a function or variable."""
    indent, storage, macro, arguments, following = found.groups(b"")
    if not arguments:
        return found[0] if following or storage or b"_" not in macro else _blank(found)
    parts = _SELECTOR_REST.sub(b"", arguments).split(b",")[:2]
    words = [b"".join(_WORD.findall(part)[-1:]) for part in parts]
    if following.endswith(b"{") and not indent:
        names = b", ".join(words if b"TEST" in macro else words[:1])
        plain = b"%b %b(%b)" % (MACRO_TYPE.encode(), macro, names)
    elif following.endswith(b";") and _VARIABLE_MACRO.match(macro) and not indent:
        is_elsewhere = macro.startswith(b"DECLARE_PER_CPU") or b"extern" in storage
        plain = b"extern " * is_elsewhere + b"int " + words[-1 if b"PER_CPU" in macro else 0]
    elif not following or (following.endswith(b";") and not _continues(found)):
        return _blank(found)
    else:
        return found[0]
    return b"\n" + plain + b"\n" * arguments.count(b"\n") + following


def _continues(line: re.Match[bytes]) -> bool:
    """Whether a line is the rest of a statement above it."""
    above = line.string[max(0, line.start() - 200) : line.start()].rstrip()
    return not above.endswith((b";", b"}", b"{", b":")) and above != b""
