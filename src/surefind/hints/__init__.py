"""Why a search found nothing, and which call would find it."""

from ..search.context import Explainer
from .bad_patterns import with_fix
from .code import code_hints
from .definition import definition_hints
from .missing_paths import explain_missing_path
from .no_results import fuzzy_hints, glob_hints, grep_hints

EXPLAINER = Explainer(
    grep_hints,
    glob_hints,
    fuzzy_hints,
    definition_hints,
    code_hints,
    explain_missing_path,
    with_fix,
)
