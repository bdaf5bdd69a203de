"""What the grower's kernels read and write. Python allocates all of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtengine.kernels.compiled import Flags, Floats, Ints, Longs

ENTROPY, GINI, VARIANCE, POISSON = range(4)
"""From VARIANCE on, the target is a number."""
LEARNED, COMMON, COMMON_IN_CLASS, FRACTIONAL = range(4)
NUMBER, ORDERED, EACH_CATEGORY, GROUPS, MANY_GROUPS = range(5)
"""How an attribute splits. MANY_GROUPS has so many values that its gain is corrected for chance."""
NO_COSTS, EG2, CS_ID3, IDX = range(4)

N_BINS = 4096
MOST_BRANCHES = 65
TIE = 1e-10
"""Impurities that differ by less than this share of the node's are equal but for rounding."""
LEAF_SLACK = 1e-9
"""Sums of fractions fall a hair short of the whole number they stand for, so `min_leaf` is eased by this share."""
LANES = 4
"""The attributes that the screen counts at once."""

RAW_GAIN, MERIT, SCORE, CUT, MISSING_LEFT, N_CELLS, STAND_IN, GAIN_BOUND = range(8)
"""An attribute's rating. Gains are per row, and for regression a share of the node's variance."""
FIRST_BIN, END_OF_BINS, SHIFT = range(8, 11)
"""Where the screen left its candidate bins, or -1 if it has not swept the attribute, and how it merged the bins."""
DIRECTION = 11
"""Set by the caller: 1 or -1 if the outcome may only rise or fall with the attribute, else 0."""
N_RATINGS = 12
N_BIN_FIELDS = 5


class Inputs(NamedTuple):
    """Every attribute as small codes. A missing category has the code `n_bins`, and a missing number N_BINS."""

    bins: NDArray[np.uint16]
    n_bins: Ints
    n_labels: Ints
    form: Ints
    columns: Longs
    """Where each number column's own values are, for cuts inside a bin."""
    origin: Ints
    """If the bins are a copy of some rows, the place of each in those columns. Otherwise empty."""
    is_discrete: Flags
    """Whether no bin holds two values."""
    highest: Floats
    """The highest value up to each bin of each number column."""
    lowest: Floats
    """The lowest value from each bin on."""
    kept_shift: Ints
    first_kept: Longs
    """How each attribute's bins are merged for histogram subtraction, and where they then start."""


class Targets(NamedTuple):
    """For every row. One of the two is empty."""

    classes: Ints
    numbers: Floats


class Rules(NamedTuple):
    impurity: int
    by_ratio: bool
    penalize_cuts: bool
    pool_rare: bool
    screens: bool
    """Whether attributes that cannot win may go unrated."""
    is_unweighted: bool
    """Whether every row weighs 1 at every node."""
    missing: int
    n_classes: int
    max_depth: int
    min_leaf: float
    """The least weight of a branch, in which each class may count differently."""
    min_rows: float
    """If not 0, the least real rows of a branch. Only then are `constraints` checked, and `screens` must be off."""
    weight_per_row: float
    """The weight that stands for one observed row, when chance is judged."""
    cost_rule: int
    n_drawn: int
    """If not 0, a node looks at this many attributes drawn by chance, and at more only while none can split it."""
    random_state: int
    least_loss: float
    """A node whose errors, or squared error, come to less than this stays a leaf."""
    rows_worth_subtracting: int
    first_depth: int
    first_attribute: int
    """If not -1, the attribute that the node at `first_depth` must test."""


class Prices(NamedTuple):
    cost: Floats
    """For each attribute, its cost at full price, at its discount, and once paid for."""
    divisor: Floats
    """What its merit is divided by in each of those cases."""
    group: Ints
    cap: float
    """The most that any path may spend."""


FULL_PRICE, DISCOUNTED, PAID = range(3)


class Node(NamedTuple):
    """The rows of the node being split.

    Its stats are `width` numbers: the weight of each class present, or for regression the weight, sum and
    sum of squares of the target less the node's mean. For POISSON that difference is a share of the mean,
    and its deviance stands in for its square.
    """

    rows: Ints
    weights: Floats
    labels: Ints
    values: Floats
    width: int
    weight: float
    impurity: float
    min_rows: float
    kept: Floats
    """Its bins from histogram subtraction, or none."""
    off_centre: float
    """How far its mean lies above the centre of those bins."""


class Cells(NamedTuple):
    """One attribute's stats at the node, for each bin that has rows."""

    histogram: Floats
    """All zero between uses."""
    marks: Longs
    """A bit for each bin, all zero between uses."""
    stats: Floats
    before: Floats
    """The stats of all that lies to the left of each cell."""
    code: Ints
    branch: Ints
    by_code: Ints
    """A working number for each bin, with or without rows."""
    figures: Floats
    """Two rows of working figures, one column per cell."""


class Scratch(NamedTuple):
    keys: Floats
    """Two rows: values to sort, and room to move them."""
    order: Ints
    """The same for their positions, with a third row for counts."""
    sums: Floats
    """One row of stats for each name below."""


NODE, TOTAL, ABSENT, LEFT, RIGHT, FILL, SPARE = range(7)
CLASS_ROWS, CLASS_OUTCOME, ROWS, OUTCOME = range(7, 11)
"""What a unit of each stat adds to the real rows and to their outcome: as the caller set it, and for the node."""
N_SUMS = 11
WEIGHT, SIZE = range(2)
"""The rows of the tallies, which have a column for each branch."""
SHARED = MOST_BRANCHES
"""Their last column, for the rows that go down every branch."""


class Few(NamedTuple):
    """The numbers of a small node's rows, which stay at hand for the nodes below it."""

    sizes: Ints
    rows: Ints
    values: Floats
    slots: Ints
    """Where each of the present node's rows is among those."""
    totals: Floats
    results: Floats


class Room(NamedTuple):
    """One thread's working memory."""

    labels: Ints
    values: Floats
    cells: Cells
    scratch: Scratch
    ratings: Floats
    tallies: Floats
    drawn: Ints
    lanes: Floats
    """The screen's histograms, all zero between uses."""
    windows: Ints
    """The bins in use in each."""
    candidate_bins: Floats
    unsettled: Ints
    """The attributes that need finer bins."""
    is_open: Flags
    """For each bin. All false between uses."""
    running: Floats
    """Three rows of sums along the bins being swept."""
    few: Few
    rivals: Ints
    """The attributes that the screen has not ruled out."""


class Whole(NamedTuple):
    """The rows that a cut parts, for two classes or a numeric target."""

    kind: int
    weight: float
    total: float
    mean: float
    impurity: float
    least: float
    """The lightest that a side may be."""


class Found(NamedTuple):
    """An attribute's best split."""

    gain: float
    """The fall in impurity, summed over the rows. -inf when there is no split."""
    cut: float
    missing_left: bool
    left_weight: float
    n_cuts: float


class Frontier(NamedTuple):
    """Nodes still to grow, as a stack. Entry k has the rows from `start[k]` to `start[k + 1]`."""

    rows: Ints
    weights: Floats
    start: Longs
    depth: Ints
    spent: Floats
    standing: NDArray[np.int8]
    """For each entry and attribute: FULL_PRICE, DISCOUNTED or PAID."""
    counted: Floats
    """0 if the entry keeps no bins, else the impurity of the node that they were counted for."""
    centre: Floats
    kept: Floats
    """Room for the bins of the first entries."""


class Grown(NamedTuple):
    """Finished nodes in preorder, as in `Nodes`, with the gap around each cut instead of a threshold."""

    facts: Ints
    figures: Floats
    stats: Floats
    groups: Ints


N_BRANCHES, ATTRIBUTE, MISSING_BRANCH, UNSEEN_BRANCH, SAW_MISSING, N_CODES = range(6)
BELOW, ABOVE, GAIN, WINNING_SCORE = range(4)
