"""Each scan's grade and thumbnail, for lists and contact sheets."""

from collections.abc import Iterable
from dataclasses import dataclass

from face3d_gui.geometry import Quality
from face3d_gui.workspace.workspace import Database, Workspace


@dataclass(frozen=True)
class Survey:
    content: str
    quality: Quality
    thumbnail: bytes | None  # A PNG of the localized face.


def store(workspace: Workspace, db: Database, surveys: Iterable[Survey]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO surveys VALUES (?, ?, ?)",
        [(s.content, workspace.to_json(s.quality), s.thumbnail) for s in surveys],
    )


def thumbnail(workspace: Workspace, content: str) -> bytes | None:
    with workspace.reading() as db:
        row = db.execute("SELECT thumbnail FROM surveys WHERE content = ?", (content,)).fetchone()
    return row[0] if row else None


def drop_unused(db: Database) -> None:
    db.execute(
        "DELETE FROM surveys WHERE content NOT IN "
        "(SELECT content FROM scans UNION SELECT content FROM enrolled_scans)"
    )
