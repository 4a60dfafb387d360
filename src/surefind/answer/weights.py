"""The planner's numbers, set on the tuning halves of `bench/transcripts.py` and `bench/answers/`.

The best place is worth 1. A part's priority is its place's worth times its own weight, and less
the longer it is. Parts are taken in that order while they fit.
"""

import msgspec


class Weights(msgspec.Struct, frozen=True):
    # The parts of a place. A window inside its definition weighs 1.
    whole: float = 1.6
    block: float = 1.2
    helper: float = 0.45
    outside: float = 0.55  # a window that passes the ends of its definition
    halving_lines: float = 200  # a part this long is worth half as much as one line
    windows: tuple[int, ...] = (6, 12, 20, 28, 36, 45, 54, 64, 75)  # lines after a match
    lines_before: float = 0.3  # for each line after
    later_anchor: float = 0.75  # of each further match in one place, against the one before
    lead_in_lines: int = 12

    # The places.
    contrast: float = 0.65  # the power to which their scores are raised
    least_part: float = 0.12  # of the worth of all of them; a part with less is left out
    halving_places: float = 22  # this many halve the room
    lesser_place: float = 0.15  # what one of no worth counts for among those
    most_places: int = 30
    most_widened: int = 6
    most_anchors: int = 4
    most_with_helpers: int = 2

    # The room, as shares of `maxExcerptBytes`. Parts with a priority under 1 only widen an answer.
    room: float = 1.0
    widening: float = 0.5
    widening_from_a_head: float = 0.7  # a definition that is looked for is often read on from


GREP = Weights()
BY_WORDS = Weights(
    whole=2.0,
    block=0.6,
    helper=2.0,
    halving_lines=40,
    contrast=1.0,
    least_part=0.1,
    halving_places=1000,
    most_widened=7,
    most_with_helpers=6,
    room=0.9,
    widening=0.9,
    widening_from_a_head=0.9,
)

NAMESAKE = 0.3  # of each further definition of one name in a grep, such as another platform's
FILE_SCORE_SCALE = 5.0  # a file that scores this much lower by its words is worth a third as much
