"""Finding and erasing everything that the database and saved runs hold of one person."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from face3d_gui.evaluation import Result
from face3d_gui.workspace import archive, runs, surveys
from face3d_gui.workspace.cache import key_of
from face3d_gui.workspace.workspace import Database, Workspace

_AMONG = "IN (SELECT value FROM json_each(?))"
_LABELLED = (
    "SELECT subject, content FROM scans UNION SELECT subject, content FROM training_scans "
    "UNION SELECT subject, content FROM run_scans"
)
_ENROLLED = "SELECT people.name, content FROM enrolled_scans JOIN people ON people.id = person"


@dataclass(frozen=True)
class Identity:
    """Every name that one person goes by here, and the scans that are theirs alone."""

    names: frozenset[str]
    contents: frozenset[str]


def identity_of(workspace: Workspace, name: str) -> Identity | None:
    """A data set's subject is the same person if they share a scan, unless enrolled apart."""
    with workspace.reading() as db:
        labelled, enrolled = db.execute(_LABELLED).fetchall(), db.execute(_ENROLLED).fetchall()
        former = db.execute(
            "SELECT people.name, f.name FROM former_names AS f JOIN people ON id = person"
        ).fetchall()
        logged = db.execute(
            "SELECT 1 FROM log WHERE subject = ? AND subject != ''", (name,)
        ).fetchone()
    if not logged and not any(subject == name for subject, _ in labelled + enrolled):
        return None
    others = {who for who, _ in enrolled if who != name}
    of_others = {content for who, content in enrolled if who != name}
    own = {content for who, content in enrolled if who == name} - of_others
    names = {name} | {old for who, old in former if who == name}
    names |= {subject for subject, content in labelled if content in own}
    names -= others
    own |= {content for subject, content in labelled if subject in names and content}
    return Identity(frozenset(names), frozenset(own - of_others))


def erase(workspace: Workspace, db: Database, identity: Identity) -> None:
    """Hold the lock: leaving it deletes the files, the cache and the database's free pages."""
    names, contents = json.dumps(list(identity.names)), json.dumps(list(identity.contents))
    _rewrite_runs(workspace, db, identity)
    db.execute(f"DELETE FROM people WHERE name {_AMONG}", (names,))
    db.execute(f"DELETE FROM former_names WHERE name {_AMONG}", (names,))
    for table in ("scans", "training_scans", "run_scans"):
        db.execute(f"DELETE FROM {table} WHERE subject {_AMONG}", (names,))
    db.execute(f"DELETE FROM corrections WHERE content {_AMONG}", (contents,))
    db.execute(f"DELETE FROM log WHERE subject {_AMONG} OR content {_AMONG}", (names, contents))
    db.execute("DELETE FROM datasets WHERE id NOT IN (SELECT dataset FROM scans)")
    db.execute("DELETE FROM runs WHERE id NOT IN (SELECT run FROM run_scans)")
    surveys.drop_unused(db)
    _blank_mentions(db, identity)
    db.executemany(
        "INSERT OR IGNORE INTO forgotten VALUES (?)", [(_mark(c),) for c in identity.contents]
    )
    db.execute("UPDATE state SET epoch = epoch + 1")


def were_forgotten(workspace: Workspace, contents: Iterable[str]) -> list[bool]:
    """Their files are still in the user's data sets, which must not bring them back unasked."""
    with workspace.reading() as db:
        marks = {mark for (mark,) in db.execute("SELECT mark FROM forgotten")}
    return [bool(marks) and _mark(content) in marks for content in contents]


def readmit(db: Database, contents: Iterable[str]) -> None:
    db.executemany("DELETE FROM forgotten WHERE mark = ?", [(_mark(c),) for c in contents])


def _mark(content: str) -> str:
    """Tells nothing to anyone who hasn't the file itself."""
    return key_of("forgotten", content)


def _rewrite_runs(workspace: Workspace, db: Database, identity: Identity) -> None:
    note = "A forgotten person's scores were removed; the figures are from before that."
    for trial_id, file, data in db.execute(
        "SELECT id, file, results FROM trials WHERE run IN "
        f"(SELECT run FROM run_scans WHERE subject {_AMONG})",
        (json.dumps(list(identity.names)),),
    ).fetchall():
        try:
            scores = runs.read_scores(workspace, file).without(set(identity.names))
        except archive.DamagedArchive:
            # It can't be opened, yet its bytes may still hold the name.
            db.execute("DELETE FROM trials WHERE id = ?", (trial_id,))
            continue
        results = tuple(
            replace(result, notes=tuple(dict.fromkeys((*result.notes, note))))
            for result in archive.from_bytes(data, tuple[Result, ...], workspace.database)
        )
        db.execute(
            "UPDATE trials SET file = ?, results = ? WHERE id = ?",
            (runs.write_scores(workspace, scores).name, archive.to_bytes(results), trial_id),
        )


def _blank_mentions(db: Database, identity: Identity) -> None:
    """Files are often named after the person, and turn up in other people's entries."""
    spellings = (re.sub(r"(\\ )+", r"[\\W_]*", re.escape(name)) for name in identity.names)
    mention = re.compile(rf"(?<![^\W_])({'|'.join(spellings)})(?![^\W_])", re.IGNORECASE)
    for table, column in (
        ("log", "scan"),
        ("enrolled_scans", "name"),
        ("datasets", "name"),
        ("runs", "dataset"),
    ):
        rows = db.execute(f"SELECT id, {column} FROM {table}").fetchall()
        db.executemany(
            f"UPDATE {table} SET {column} = ? WHERE id = ?",
            [(mention.sub("…", text), id) for id, text in rows if mention.search(text)],
        )
