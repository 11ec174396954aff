"""Which files are scans."""

from pathlib import Path

DEPTH_SUFFIXES = (".png", ".tif", ".tiff")
SCAN_SUFFIXES = (
    *(".abs", ".abs.gz", ".bnt", ".wrl", ".pcd", ".xyz"),
    *(".ply", ".obj", ".stl", ".off", ".glb", ".vtk", ".vtp"),
    *DEPTH_SUFFIXES,
)


def scan_suffix(path: Path) -> str:
    """In lower case, and whole: ".abs.gz", not ".gz"."""
    return ".abs.gz" if path.name.lower().endswith(".abs.gz") else path.suffix.lower()


def scan_stem(path: Path) -> str:
    return path.name[: len(path.name) - len(scan_suffix(path))]


def is_scan(path: Path) -> bool:
    """Judged by the name alone. Hidden files, such as macOS's "._" companions, aren't scans."""
    return scan_suffix(path) in SCAN_SUFFIXES and not path.name.startswith(".")
