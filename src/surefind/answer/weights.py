"""The planner's numbers, set by `bench/transcripts.py` and `bench/answers/`.

The best place is worth 1. A part's priority is its place's worth times its own weight, and less
the longer it is. Parts are taken in that order while they fit.
"""

import msgspec


class Weights(msgspec.Struct, frozen=True):
    # The parts of a place. A window inside its definition weighs 1.
    whole: float = 1.55
    block: float = 1.5
    helper: float = 0.95
    outside: float = 0.45  # a window that passes the ends of its definition
    halving_lines: float = 300  # a part this long is worth half as much as one line
    windows: tuple[int, ...] = (6, 12, 20, 28, 36, 45, 54, 64, 75)  # lines after a match
    lines_before: float = 0.15  # for each line after
    later_anchor: float = 0.25  # of each further match in one place, against the one before
    lead_in_lines: int = 15

    # The places.
    contrast: float = 0.38  # the power to which their scores are raised
    # A part is left out below this share of the worth of the places that are widened.
    least_part: float = 0.3
    spared: float = 1.0  # of that worth is not counted, so that a lone place may fill the room
    halving_places: float = 14  # this many halve the room
    most_places: int = 30
    most_widened: int = 6
    most_anchors: int = 4
    most_with_helpers: int = 2

    widening: float = 0.8  # the share of the room that parts with a priority under 1 may fill


GREP = Weights()
BY_WORDS = Weights(
    whole=2.0,
    block=0.6,
    later_anchor=0.85,
    helper=2.0,
    halving_lines=80,
    contrast=1.0,
    spared=0,
    least_part=0.19,
    halving_places=1000,
    most_widened=7,
    most_with_helpers=6,
    widening=1.0,
)

NAMESAKE = 0.3  # of each further definition of one name in a grep, such as another platform's
FILE_SCORE_SCALE = 5.0  # a file that scores this much lower by its words is worth a third as much
HELPER_HALVING_LINES = 10  # a constant says much in one line, so a helper loses by its length soon
# The shares of `maxExcerptBytes` for a definition's helpers, from its own file and from others.
OWN_HELPERS, IMPORTED_HELPERS = 0.7, 0.1
