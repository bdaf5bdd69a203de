import pytest

from dtengine.large import cells, ranking, scan


@pytest.fixture
def in_buckets(monkeypatch):
    """Small tables are then counted as huge ones are."""
    monkeypatch.setattr(cells, "ROWS_BY_VALUE", 900)
    monkeypatch.setattr(ranking, "_BUCKETS", 300)
    monkeypatch.setattr(scan, "BUCKETS", 200)
