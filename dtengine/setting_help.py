"""What each setting does, in the words of both the settings panel and `--help`."""

SETTING_HELP = {
    "method": "A preset over the other settings.",
    "prune": "How to cut back branches that only fit noise.",
    "max_depth": "The most questions asked about any one case.",
    "max_leaves": "The most rules that the tree may have.",
    "min_leaf": "A split must leave at least this many rows in its branches.",
    "balance": "Rare classes count as much as common ones.",
    "search": "Learn from a forest, for a smaller and more accurate tree. It stands aside for "
    "another way of splitting or pruning.",
    "aim": "What leaves should be right about: the class, how likely each class is, the place on an ordered "
    "scale, or a number's mean or median.",
    "event": "The class whose rate is shown. Unless you choose, it is the rarer one.",
    "monotone": "Inputs with which the rate or number may only rise, or only fall.",
    "task": "Whether to predict a class, a number by regression, or the rate of a count.",
    "exposure": "A column that a count is per unit of, such as years insured. The tree then predicts the rate.",
    "criterion": "The score by which splits compete. Numbers are split by variance, and counts by Poisson deviance.",
    "categories": "Give each category its own branch, or gather those that behave alike.",
    "pool_rare": "Categories with too few rows for a leaf share one branch.",
    "missing": "A row with no value takes the branch that suits such rows best, follows the commonest value "
    "(the median, for numbers), or is shared among all branches.",
    "penalize_cuts": "Mark a split down for the number of cuts or groupings it was picked from, as C4.5 does.",
    "min_support": "The smallest share of all rows in a leaf.",
    "weights": "A column that says how many cases each row stands for.",
    "weight_kind": "A survey's weights add no certainty. Counts say that a row was really observed so many times, "
    "which narrows intervals and lowers p.",
    "group": "A column that says whose row it is, such as a customer's number. Each group's rows stay together, "
    "so that accuracy is that on new ones.",
    "leaves": "Prune to this many leaves, or the nearest size below.",
    "folds": "To choose the size, each of this many parts of the rows is held back in turn.",
    "one_se": "Cross-validation takes the smallest tree within one standard error of the best.",
    "confidence": "Pessimistic pruning cuts more when this is lower.",
    "raise_subtrees": "Pessimistic pruning may replace a split with its largest branch.",
    "holdout": "Reduced-error pruning judges branches on this share of the rows, kept out of growing.",
    "max_p": "Chi-square pruning removes, and CHAID does not make, a split that chance would match more often "
    "than this.",
    "merge_p": "CHAID merges two categories if chance would match their difference more often than this.",
    "exhaustive": "CHAID merges all the way down to two groups, and keeps the most significant stage.",
    "bands": "CHAID first cuts each number into this many bands with about as many rows each.",
    "min_split": "CHAID does not split a node with fewer rows. Usually twice the rows per leaf.",
    "cost_rule": "How a split's gain is set against the price of its attribute.",
    "cost_weight": "At 0, prices are ignored. The higher it is, the more cheap attributes are favoured.",
    "cost_cap": "The most that the tests of any one case may cost.",
    "cost_budget": "Gives the most accurate tree whose tests cost at most this on average.",
    "test_share": "A share of the rows kept from all learning, to test the tree on.",
    "cv": "To test the method, it is repeated without each of this many parts of the rows.",
    "time": "A date or period that orders the rows, so that the latest can be tested on too.",
    "latest": "Always test on the latest rows. Unless you choose, they give the figure if they do clearly worse.",
    "partition": "A column that says which rows are for testing. They are kept from all learning.",
    "test_part": "The partition's value for the test rows. Unless you choose, it is “test” or the rarest.",
    "seed": "Decides which rows are held back. The same seed gives the same tree.",
}
