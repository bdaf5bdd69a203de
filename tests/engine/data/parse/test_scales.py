import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtengine.data.kinds import Kind
from dtengine.data.parse.scales import natural_order
from dtengine.data.read.reader import read_text
from dtengine.data.table import Table

LINES = """
<18|18-29|30-44|>44
Under $5,000|$5,000 to $9,999|$10,000 to $24,999|$25,000 or more
Less than £10k|£10k–£20k|20-50k|£50k+|
17 or younger|18 to 24 years|25-34|65 years and over
Aged under 16|Aged 16 to 24|Aged 85 and over
Less than 6 months|6 months to 1 year|1-2 years|More than 10 years
None|1|2|3-5|6 or more
0%|1-25%|26%-50%|Over 50%
(-5, 0]|(0, 2.5]|(2.5, 10]
(0,10]|(10,20]|(20,100]
[0,50)|[50,100)|[100,200)
< 1.000 €|1.000 - 2.499 €|10.000 € or more
<$100K|$100K-$1M|$1M+
strongly_disagree|disagree|agree
1-9 employees|10-99 employees|1,000+ employees
Strongly Disagree|Disagree|Neutral|Agree|Strongly Agree
Disagree strongly|Tend to disagree|Neither agree nor disagree|Slightly agree|Agree strongly
Disagree|Undecided|Agree
Very dissatisfied|Dissatisfied|Neither satisfied nor dissatisfied
Extremely unlikely|Somewhat unlikely|Somewhat likely|Very likely
Not at all important|Not very important|Slightly important|Moderately important|Very important
Not so helpful|Somewhat helpful|Extremely helpful
Not sure|Fairly sure|Very sure
Very Inaccurate|Moderately Inaccurate|Neither Accurate Nor Inaccurate|Moderately Accurate|Very Accurate
Very unfavorably|Somewhat unfavorably|Neither favorably nor unfavorably (neutral)|Very favorably
Very uninterested|Somewhat interested|Very interested
Terrible|Very poor|Poor|Fair|Good|Very good|Excellent
Far below average|Somewhat below average|Average|Somewhat above average|Far above average
Never|Very rarely|Rarely|Occasionally|Sometimes|Often|Very often|Almost always|Always
Never|Less than once a month|Monthly|2-3 times a month|Once a week|A few times a week|Every day
Not at all|A little|A moderate amount|A lot|A great deal
None at all|A little|A lot
Definitely not|Probably not|Might or might not|Probably yes|Definitely yes
Definitely would not|Probably would not|Probably would|Definitely would
Very difficult|Difficult|Neither easy nor difficult|Easy|Very easy
Much worse|Somewhat worse|About the same|Better|Much better
Strongly oppose|Somewhat oppose|Somewhat support|Strongly support
Very low risk|Low risk|Medium risk|High risk
Dislike a great deal|Dislike somewhat|Neither like nor dislike|Like a great deal
1 - Not at all likely|2|3|9|10 - Extremely likely
Strongly disagree (1)|Disagree (2)|Agree (3)
"""
NO_LINES = """
Mon|Tue|Thursday|Sun
January|Feb|Sept|Dec
Januar|März|Oktober
Disagree|Agree|Strongly agree|Don’t know
Under 18|18-64|65+|Prefer not to say
Never|Sometimes|Always|N/A
Very unhappy|Happy|Very happy|Unfamiliar (N/A)
under 3|3 or more
"""
NO_SCALES = """
red|green|blue
Yes|No|Don't know
Yes|No|Maybe
Yes|No|No internet service
good|bad
Active|Inactive|Not active
Employed|Unemployed|Self-employed
Paid|Unpaid|Other
Fair|Good|Very Good|Premium|Ideal
High Street|Low Road|Medium Lane
Very happy|Very tall|Slightly damp
Agree|Satisfied|Very likely
April|May|Susan
Sun|Moon|Mars
1-0|2-1|0-3
1-5|2-9|3-4
10-1001|20-1002|30-1003
A1-2|B3-4|C5-6
1 - North|2 - South|3 - East
1-2 cats|3-4 dogs|5-6 mice
2019|2020|2021
2019-2020|2021-2022|never mind
3 Main St|10 High St|12 Low St
Month-to-month|One year|Two year
A little|A lot|Bananas
Agree|Strongly agree|Agree to pay
"""


def shuffled(line):
    labels = line.strip("|").split("|")
    return labels, random.Random(0).sample(labels, len(labels))


@pytest.mark.parametrize(
    ("line", "is_line"),
    [(line, lines is LINES) for lines in (LINES, NO_LINES) for line in lines.strip().splitlines()],
)
def test_labels_come_in_their_natural_order(line, is_line):
    labels, mixed = shuffled(line)
    order = natural_order(mixed)
    assert ([mixed[at] for at in order.positions], order.is_line) == (labels, is_line)


@pytest.mark.parametrize("line", NO_SCALES.strip().splitlines())
def test_other_labels_have_none(line):
    assert natural_order(shuffled(line)[1]) is None


def test_files_and_frames_agree_and_declared_types_win():
    frame = pd.DataFrame({"id": range(5), "q": ["Good", "Poor", None, "Excellent", "Good"]})
    for column in (Table.from_frame(frame)["q"], read_text(frame.to_csv(index=False))["q"]):
        assert (column.kind, list(column.labels)) == (Kind.ORDERED, ["Poor", "Good", "Excellent"])
        assert column.values.tolist() == [1, 0, -1, 2, 1]
    assert read_text(frame.to_csv(index=False), kinds={"q": "category"})["q"].kind is Kind.CATEGORY
    declared = Table.from_frame(frame.astype("category"))["q"]
    assert (declared.kind, list(declared.labels)) == (Kind.CATEGORY, ["Excellent", "Good", "Poor"])


_PIECES = sorted({*(LINES + NO_LINES).replace("|", " ").split(), *"-,.'()[<+$k0 ", "1,000", "٣", "²"})


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=4).map(" ".join), max_size=5, unique=True))
def test_any_labels_are_left_alone_or_rearranged(labels):
    order = natural_order(labels)
    assert order is None or sorted(order.positions) == list(range(len(labels)))
