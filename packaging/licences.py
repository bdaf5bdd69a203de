"""The notices that a bundle needs, and the check that it holds nothing that is under the GPL alone."""

import json
import re
import sys
import sysconfig
from collections.abc import Sequence
from importlib.metadata import packages_distributions
from pathlib import Path

from contents import QT_LIBRARIES, Entry, is_from_system, qt_library
from debian import owner_of
from places import WORK

from desktop.notices import licence_name, notices, packages

_GPL_FILES = re.compile(r"readline|gdbm|libdb-|virtualkeyboard|qtcharts|datavisualization", re.IGNORECASE)
_PROGRAM_CODE = re.compile(r"\.(so|dll|pyd|dylib)(\.|$)")


def notice_files(binaries: Sequence[Entry]) -> list[Entry]:
    """Notices for Python and for the system's libraries, and one file that has every notice."""
    homes, names = (sysconfig.get_path("stdlib"), sys.base_prefix), ("LICENSE.txt", "LICENSE_PYTHON.txt")
    python = next(path for home in homes for name in names if (path := Path(home, name)).exists())
    owners = sorted({owner_of(Path(entry[1])) for entry in binaries if is_from_system(entry)})
    added = {"Python": python} | {name: Path("/usr/share/doc", name, "copyright") for name in owners}
    added |= conda_licences(Path(sys.base_prefix), binaries)
    texts = [(notice.title, notice.read()) for notice in notices()]
    texts += [(title, path.read_text(encoding="utf-8")) for title, path in added.items()]
    whole = "\n\n".join(f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}" for title, text in texts)
    (WORK / "NOTICES.txt").write_text(whole, encoding="utf-8")
    shown = [(f"branchwork_resources/notices/{name}.txt", str(path), "DATA") for name, path in added.items()]
    return [*shown, ("NOTICES.txt", str(WORK / "NOTICES.txt"), "DATA")]


def conda_licences(environment: Path, binaries: Sequence[Entry]) -> dict[str, Path]:
    """The licence of conda's Python, unlike python.org's, leaves out those of OpenSSL and its other libraries."""
    taken = {Path(source) for _, source, _ in binaries}
    found: dict[str, Path] = {}
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        if package["name"] != "python" and any(environment / name in taken for name in package["files"]):
            files = sorted(Path(package["extracted_package_dir"]).glob("info/licenses/*"))
            texts = [each for each in files if each.suffix.lower() not in (".docx", ".rtf")]
            found |= {f"{package['name']} {each.name.removesuffix('.txt')}": each for each in texts}
    return found


def check_bundle(folder: Path) -> None:
    paths = [path.relative_to(folder) for path in folder.rglob("*")]
    problems = [f"{path} may be under the GPL alone." for path in paths if may_be_gpl_only(path)]
    credited = {package.name: licence_name(package) for package in packages()}
    problems += [f"{name} is under the {terms}." for name, terms in credited.items() if is_gpl_only(terms)]
    owners = packages_distributions()
    for name in {path.name.partition(".")[0] for path in (folder / "_internal").iterdir()}:
        if name in owners and name != "__pycache__" and credited.keys().isdisjoint(owners[name]):
            problems.append(f"{name} is bundled, but is no dependency and so has no notice.")
    if problems:
        sys.exit("\n".join(["The bundle cannot be shipped:", *problems]))


def may_be_gpl_only(path: Path) -> bool:
    if (library := qt_library(path)) and library not in QT_LIBRARIES:
        return True
    return bool(_PROGRAM_CODE.search(path.name) and _GPL_FILES.search(path.name))


def is_gpl_only(terms: str) -> bool:
    return all(re.search(r"\bA?GPL(?!.*exception)", choice) for choice in terms.split(" OR "))
