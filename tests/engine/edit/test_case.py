import pytest

from dtengine.edit.case import follow
from dtengine.errors import DataError
from dtengine.learners.fit import fit
from tests.tables import golf, mixed


def test_questions_come_one_at_a_time_with_a_running_cost():
    tree = fit(golf(), "play", method="c45", costs={"outlook": 1, "humidity": 4}, cost_weight=0)
    start = follow(tree)
    assert (start.question, start.next_cost, start.steps) == ("outlook", 1, [])
    sunny = start.answer("sunny")
    done = sunny.answer(90)
    assert (sunny.question, done.question, done.prediction, done.cost) == ("humidity", None, "no", 5)
    assert [(step.answer, step.cost) for step in done.steps] == [("sunny", 1), ("90", 5)]
    assert done.back().known == sunny.known
    with pytest.raises(DataError, match="sunny"):
        start.answer("suny")
    with pytest.raises(DataError, match="no more questions"):
        done.answer(1)
    with pytest.raises(DataError, match="no row"):
        follow(tree, golf(), 14)


@pytest.mark.parametrize(("method", "classes"), [("cart", 3), ("c45", 3), ("c45", 0)])
def test_a_row_and_its_answers_give_what_predict_gives(method, classes):
    frame = mixed(200, classes=classes, missing=0.2)
    tree = fit(frame, "y", method=method, costs={"smooth": 3, "colour": 1}, max_depth=4, prune="none")
    predicted, costs = tree.predict(frame), tree.cost_of(frame)
    for position in range(25):
        asked = follow(tree)
        while asked.question:
            asked = asked.answer(frame[asked.question].iloc[position])
        for case in (asked, follow(tree, frame, position)):
            assert case.prediction == (predicted[position] if classes else pytest.approx(predicted[position]))
            assert case.cost == pytest.approx(costs[position])
            assert case.back().question


def test_answers_carry_over_to_another_tree():
    case = follow(fit(golf(), "play", method="c45")).answer("overcast")
    assert case.on(fit(golf(), "play", method="id3")).prediction == "yes"
