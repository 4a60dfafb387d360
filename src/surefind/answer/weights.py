"""The planner's numbers. `bench/transcripts.py` and `bench/answers/` set them.

A part of a place is worth the place's worth, which is 1 for the best, times the part's own weight,
and less the longer it is. Parts are taken in that order while they fit.
"""

import msgspec


class Weights(msgspec.Struct, frozen=True):
    # The parts of a place.
    lead_in: float = 0.3  # the least for what a match leads into; above all that did not match
    lead_in_lines: int = 12
    whole: float = 2.0  # a whole definition
    block: float = 1.2  # a block around a match; a plain window is 1
    outside: float = 0.25  # a window that passes the ends of its definition
    helper: float = 0.25
    halving_lines: float = 40  # a part this long is worth half as much as one line
    windows: tuple[tuple[int, int], ...] = ((2, 5), (4, 12), (7, 21), (12, 36), (18, 54), (25, 80))
    later_anchor: float = 0.6  # of each further match in one place, against the one before

    # A grep's places.
    namesake: float = 0.3  # of each further definition of one name, such as another platform's
    few_places: float = 4  # with more, counted by their worth, the room shrinks in proportion
    least_room: float = 0.25  # as a share of `maxExcerptBytes`
    least_share: float = 0.02  # a part is left out below this share of all the places' worth
    most_places: int = 30
    most_widened: int = 8
    most_anchors: int = 4
    most_with_helpers: int = 2

    # The passages of a search by words.
    file_score_scale: float = 5.0  # a file that scores this much lower is worth a third as much
    least_passage: float = 0.45
    passage_room: float = 1.0  # as a share of `maxExcerptBytes`
    weak_room: float = 0.4  # for the best hit, if all are weak


WEIGHTS = Weights()
