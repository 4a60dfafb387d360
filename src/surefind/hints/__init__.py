"""Why a search found nothing, and which call would find it. Start reading at `checks`."""

from ..search.context import Explainer
from .checks import fuzzy_hints, glob_hints, grep_hints
from .errors import explain_missing_path, with_fix

EXPLAINER = Explainer(grep_hints, glob_hints, fuzzy_hints, explain_missing_path, with_fix)
