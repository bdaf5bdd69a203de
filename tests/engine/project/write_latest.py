"""Writes the files of the latest version again: python -m tests.engine.project.write_latest

Run it when that version gains a field. The files of released versions are never rewritten.
"""

from pathlib import Path

from dtengine.project import saved_project, saved_tree
from tests.engine.project.projects import full_project, golf_tree

if __name__ == "__main__":
    folder = Path(__file__).parent
    saved_tree.save_tree(golf_tree(), folder / f"tree-version-{saved_tree.VERSION}.json")
    saved_project.save_project(full_project(), folder / f"project-version-{saved_project.VERSION}.branchwork")
