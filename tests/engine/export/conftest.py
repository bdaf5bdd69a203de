import shutil

import pytest


@pytest.fixture(scope="session")
def jpmml():
    """JPMML-Evaluator, in a Java process of its own."""
    library = pytest.importorskip("jpmml_evaluator")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    backend = library.make_backend("py4j")
    yield lambda text: library.make_evaluator(text.encode(), backend=backend).verify()
    backend.destroyGateway()
