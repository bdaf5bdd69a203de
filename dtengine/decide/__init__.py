"""From a tree to a decision: its leaves as ranked segments, with measures, profit and a cut-off."""
