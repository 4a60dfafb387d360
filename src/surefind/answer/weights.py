"""The planner's numbers, set on the tuning halves of `bench/transcripts.py` and `bench/answers/`.

The best place is worth 1. A part of a place is worth the place's worth times the part's own
weight, and less the longer it is. Parts are taken in that order while they fit.
"""

import msgspec


class Weights(msgspec.Struct, frozen=True):
    # The parts of a place. A window inside its definition weighs 1.
    whole: float = 2.7
    block: float = 0.6
    helper: float = 0.25
    # A window that passes the ends of its definition: from a line that defines, and from another.
    onward: float = 0.6
    outside: float = 0.6
    halving_lines: float = 200  # a part this long is worth half as much as one line
    windows: tuple[int, ...] = (6, 12, 20, 28, 36, 45, 54, 64, 75)  # lines after a match
    lines_before: float = 0.4  # for each line after
    later_anchor: float = 0.5  # of each further match in one place, against the one before
    lead_in_lines: int = 12

    # The places.
    contrast: float = 1.0  # the power to which their scores are raised
    least_part: float = 0.1  # of all their worth together; a lesser part is left out
    few_places: float = 16  # with more, counted by their worth, the room shrinks in proportion
    least_room: float = 0.2  # as a share of `maxExcerptBytes`
    inner_room: float = 0.7
    any_place: float = 0.5
    least_lead: float = 0.005
    room: float = 0.7  # the most, likewise
    most_places: int = 30
    most_widened: int = 6
    most_anchors: int = 4
    most_with_helpers: int = 2


GREP = Weights()
BY_WORDS = Weights(
    whole=2,
    helper=2,
    halving_lines=40,
    few_places=1000,
    room=0.9,
    inner_room=0.9,
    most_with_helpers=6,
    most_widened=7,
)

NAMESAKE = 0.3  # of each further definition of one name in a grep, such as another platform's
FILE_SCORE_SCALE = 5.0  # a file that scores this much lower by its words is worth a third as much
WEAK_ROOM = 0.4  # of the room, for the best hit alone, if all are weak
