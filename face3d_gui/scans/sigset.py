"""FRGC's signature sets: lists of subjects, recordings and files."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from face3d_gui.scans.files import Unusable, naming, read_xml
from face3d_gui.scans.suffixes import is_scan


@dataclass(frozen=True)
class Presentation:
    subject: str
    file: str
    recordings: tuple[str, ...]  # The scan's own id first; its texture may hold the landmarks.


def read_sigset(path: Path) -> list[Presentation]:
    """In document order, which is the order of a score matrix or mask."""
    with naming(path):
        presentations = [
            presentation
            for element in read_xml(path).iter()
            if element.tag in ("biometric-signature", "complex-biometric-signature")
            for presentation in _presentations(element)
        ]
        if not presentations:
            raise Unusable("it isn't a signature set, or lists no files")
    return presentations


def _presentations(signature: Element) -> list[Presentation]:
    found = []
    for element in signature:
        if element.tag not in ("presentation", "complex-presentation"):
            continue
        files = [
            (data.attrib["file-name"].replace("\\", "/"), part.get("name"))
            for part in element.findall("presentation-component") or [element]
            for data in part.iter()
            if data.get("file-name")
        ]
        if not files:
            raise Unusable(f"the presentation “{element.get('name', '')}” has no file-name")
        files.sort(key=lambda file: not is_scan(Path(file[0])))
        ids = [files[0][1], element.get("name"), *(name for _, name in files[1:])]
        recordings = tuple(dict.fromkeys(name for name in ids if name))
        found.append(Presentation(signature.get("name", ""), files[0][0], recordings))
    return [p for p in found if is_scan(Path(p.file))] or found
