"""Where the build finds its recipes and leaves its work."""

from launch import ROOT

PACKAGING = ROOT / "packaging"
RECIPES = PACKAGING / "recipes"
DIST = ROOT / "dist"
ENVIRONMENT = ROOT / "build" / "environment"
WORK = ROOT / "build" / "installers"
ICON = WORK / "branchwork.png"
FROZEN = WORK / "frozen"
"""PyInstaller's output: the folder `branchwork`, and on macOS also `Branchwork.app`."""
WINE = ROOT / "build" / "wine"
"""What `try-windows` keeps: Windows' Python, the Wine prefixes and screenshots."""
