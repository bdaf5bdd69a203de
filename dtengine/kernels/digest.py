"""Telling whether compiled kernels are still those of their source, without importing numba."""

import hashlib
from functools import cache
from pathlib import Path

COMPILING = "Preparing the engine for this computer. This happens once and takes about 15 seconds."
SHIPPED = Path(__file__).with_name("machine_code")
_COMPILER = "compiled.py", "lowering.py", "pipeline.py", "vectors.py"


@cache
def source_digest(folder: Path) -> str:
    sources = sorted({*folder.glob("*.py"), *map(Path(__file__).with_name, _COMPILER)})
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def kernels_are_shipped() -> bool:
    """Whether they came compiled, as they do from an installer."""
    return SHIPPED.is_dir()
