"""One tree of each peer, from a DataFrame in memory, on the same threads. The peers are the `bench` extra."""

import numpy as np
import pandas as pd

import dtengine as dt
from dtengine.threads import thread_count

MIN_LEAF = 2
_NO_LIMIT = 131_072


def _split(frame):
    inputs, y = frame.drop(columns="y"), frame.y
    is_numeric = pd.api.types.is_float_dtype(y)
    return inputs, y if is_numeric else y.cat.codes, 0 if is_numeric else len(y.cat.categories)


def branchwork(frame, depth, **settings):
    criterion = "variance" if pd.api.types.is_float_dtype(frame.y) else "gain"
    return dt.fit(
        frame,
        "y",
        method="cart",
        criterion=criterion,
        prune="none",
        max_depth=depth,
        min_leaf=MIN_LEAF,
        **settings,
    ).n_leaves


def lightgbm(frame, depth):
    import lightgbm

    inputs, y, classes = _split(frame)
    if classes > 2:
        return None  # It would grow a tree for each class.
    settings = {
        "objective": "binary" if classes else "regression",
        "max_depth": depth or -1,
        "num_leaves": 2**depth if depth else _NO_LIMIT,
        "min_data_in_leaf": MIN_LEAF,
        "min_sum_hessian_in_leaf": 0,
        "num_threads": thread_count(),
        "verbose": -1,
    }
    booster = lightgbm.train(settings, lightgbm.Dataset(inputs, y), 1)
    return int(booster.model_to_string().split("num_leaves=")[1].split()[0])


def xgboost(frame, depth):
    import xgboost

    inputs, y, classes = _split(frame)
    settings = {"max_depth": depth or 0, "min_child_weight": 0, "lambda": 0, "nthread": thread_count()}
    if classes > 2 and not depth:
        return None  # It runs out of 24 GB.
    if classes > 2:
        settings |= {
            "objective": "multi:softprob",
            "num_class": classes,
            "multi_strategy": "multi_output_tree",
        }
    else:
        settings |= {"objective": "binary:logistic" if classes else "reg:squarederror"}
    matrix = xgboost.QuantileDMatrix(inputs, y, enable_categorical=True, nthread=thread_count())
    xgboost.train(settings, matrix, 1)
    return 0


def ydf(frame, depth):
    import ydf

    if not depth and any(
        len(each.cat.categories) > 1000 for _, each in frame.select_dtypes("category").items()
    ):
        return None  # It is by far the slowest at depth 10 already.
    task = ydf.Task.REGRESSION if pd.api.types.is_float_dtype(frame.y) else ydf.Task.CLASSIFICATION
    limits = {"max_depth": depth + 1 if depth else -1, "min_examples": MIN_LEAF, "validation_ratio": 0.0}
    model = ydf.CartLearner(label="y", task=task, num_threads=thread_count(), **limits).train(
        frame, verbose=0
    )
    return (model.num_nodes() + 1) // 2


def scikit_learn(frame, depth):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    inputs, y, classes = _split(frame)
    coded = np.column_stack(
        [column.cat.codes if column.dtype == "category" else column for _, column in inputs.items()]
    )
    limits = {"max_depth": depth, "min_samples_leaf": MIN_LEAF}
    tree = (
        DecisionTreeClassifier(criterion="entropy", **limits) if classes else DecisionTreeRegressor(**limits)
    )
    return tree.fit(coded, y).get_n_leaves()


PEERS = {"LightGBM": lightgbm, "XGBoost": xgboost, "YDF": ydf, "scikit-learn": scikit_learn}
