"""The planner's numbers, set by `bench/transcripts.py` and `bench/answers/`.

A place's *share* is how likely it is to be wanted: its worth to a power, over that of all of them.
"""

# grep
CONTRAST = 1.3  # the power
FEW_PLACES, LIKELY_SHARE = 12, 0.1  # so many are all served; of more, those with this share
HELPED_SHARE = 0.33  # below it, the best place's helpers are not worth the time to find them
WHOLE = 2  # a definition comes whole if it is within this times its share of the budget
LEAD_IN_LINES = 15  # a longer statement or branch is left to the window
UNDER_A_COMMENT = 4  # lines, if they are no block
NEIGHBOURS = 16  # lines: matches in no definition are one place if they are about this close

# A window is a read as agents make it. It gets the budget times the square of its matches' share.
ABOVE, BELOW = 8, 21  # lines
FUNCTION_TIMES, MOST_BELOW = 2, 70  # a read from a function's head is about twice as long as it
TOP_LINES = 45  # a read that would start this near the top starts at the imports
MOST_WINDOWS, WINDOW_SHARE = 8, 0.2  # the matches that are tried, and the share that one needs
FIRST_SHARE = 0.5  # the best of a few places counts for this much, so it always has a window
SHRINKING, LEAST_LINES = 0.85, 10  # of a window that does not fit: fewer lines spare no read

# search_code, whose power is 2
FILE_SCORE_SCALE = 5.0  # a file that scores this much lower is worth a third as much
MOST_WIDENED, MOST_WITH_HELPERS = 6, 2
LEAST_SHARE, ROOM_PER_SHARE = 0.12, 2  # seldom do all the passages use their room
LINES_BELOW = 60, 12, 4  # the best line of a passage that is too long: the most that fit

# Helpers
HELPER_LINES, HELPER_COMMENT_LINES = 25, 4  # a longer one is left out
HELPER_REACH, HELPER_ANCHORS = 30, 4  # a search looks this far around, and at this many matches
OWN_HELPERS, IMPORTED_HELPERS = 0.7, 0.1  # of the budget, for `definition`
