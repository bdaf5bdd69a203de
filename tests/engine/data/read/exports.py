"""Made-up answers, in the layouts that survey tools and banks export."""

import csv
import io
import json
import random

AGREEMENT = ["Strongly disagree", "Somewhat disagree", "Neither agree nor disagree", "Somewhat agree"]
AGES = ["Under 18", "18-24", "25-34", "65+"]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def qualtrics(count):
    chance = random.Random(0)
    names = [
        "StartDate",
        "Status",
        "Progress",
        "ResponseId",
        "RecipientEmail",
        "Q1",
        "Q2_1",
        "Q2_1",
        "Q3_TEXT",
    ]
    labels = ["Start Date", "Response Type", "Progress", "Response ID", "Recipient Email", "How old are you?"]
    labels += ["Think of us.\n\nDo you agree? - Fair, on price", "Rate us - Staff", "Why? - Other - Text"]
    keys = [json.dumps({"ImportId": name, "timeZone": "America/Denver"}) for name in names]
    answers = [
        [
            *(f"2024-03-{at % 28 + 1:02} 09:30:00", "IP Address", 100, f"R_{chance.getrandbits(40):x}", ""),
            *(AGES[at % 4], chance.choice(AGREEMENT), chance.randint(0, 10), f"Because {at}" * (at % 5 == 0)),
        ]
        for at in range(count)
    ]
    return [names, labels, keys, *answers]


def survey_monkey(count):
    chance = random.Random(0)
    questions = ["Respondent ID", "Start Date", "Email Address", "Your age?", "Which do you use?", "", "", ""]
    items = ["", "", "", "Response", "Bus", "Tram", "2", "Other (please specify)"]
    questions += ["Do you agree?", "", "Comments"]
    items += ["It is cheap", "It is fast", "Open-Ended Response"]
    answers = [
        [
            *(118052219061 + 7 * at, f"03/{at % 15 + 14}/2024 01:07:00 PM", "", AGES[at % 4]),
            *(item * (chance.random() < 0.5) for item in items[4:7]),
            *(f"Mine {at}" * (at % 7 == 1), *chance.choices(AGREEMENT, k=2), ""),
        ]
        for at in range(count)
    ]
    return [questions, items, *answers]


def google_forms(count):
    names = ["Timestamp", "Score", "How often do you come?", "Rate us [Food]", "Rate us [Staff]"]
    often, quality = ["Never", "Once a month", "2-3 times a week", "Daily"], ["Poor", "Good", "Excellent"]
    return [names] + [
        [
            f"2024/03/{at % 28 + 1:02} 1:07:00\u202fPM GMT+5:30",
            f"{at % 5} / 5",
            often[at % 4],
            quality[at % 3],
            "Good",
        ]
        for at in range(count)
    ]


def microsoft_forms(count):
    names = ["ID", "Start time", "Email", "Name", "Which apply?\n", "How likely are you to return?\u00a0"]
    likely = ["Very unlikely", "Neither likely nor unlikely", "Somewhat likely"]
    return [names] + [
        [
            at + 1,
            f"3/{at % 15 + 14}/24 9:05:11",
            "anonymous",
            "",
            "Price;" + "Speed;" * (at % 2),
            likely[at % 3],
        ]
        for at in range(count)
    ]


STATEMENT = """Account:,12-3456
Period:,March 2024

Date,Details,Amount,Balance
Pending
03/28/2024,Coffee,-3.50,
03/27/2024,Books,-20.00,
Total pending,,-23.50,

Settled payments,,,
03/20/2024,Rent,-900.00,"1,100.00"
03/15/2024,Wages,"2,000.00","2,000.00"
03/14/2024,Total garage,-40.00,0.00
Total settled,,"1,060.00",
"""
