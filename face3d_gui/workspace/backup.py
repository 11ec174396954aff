"""A whole workspace, less its cache, as one zip file."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from face3d_gui.errors import InputError
from face3d_gui.files import replacing
from face3d_gui.workspace.workspace import DATABASE, DEMO_SCANS, FILE_TABLES, Workspace

Progress = Callable[[int, int], None]


def back_up(workspace: Workspace, file: Path, progress: Progress) -> None:
    if file.resolve().is_relative_to(workspace.root):
        raise InputError(f"{file} is inside the workspace. Keep a backup somewhere else.")
    with (
        workspace.locked(lambda: progress(0, 0)),
        workspace.reading() as db,
        replacing(file, fsync=True) as temporary,
        zipfile.ZipFile(temporary, "w") as backup,
    ):
        temporary.chmod(0o600)
        files = [
            workspace.file(folder, name)
            for folder, table in FILE_TABLES.items()
            for (name,) in db.execute(f"SELECT file FROM {table}")
        ]
        files += filter(Path.is_file, (workspace.root / DEMO_SCANS).rglob("*"))
        backup.writestr(DATABASE, db.serialize())
        for done, path in enumerate(files):
            progress(done, len(files))
            if not path.exists():
                raise InputError(f"{path} is missing from the workspace")
            if not path.resolve().is_relative_to(workspace.root):
                raise InputError(f"{path} is a link, and leads out of the workspace")
            backup.write(path, workspace.portable(path))


def restore(file: Path, folder: Path, progress: Progress) -> Workspace:
    """Unpack into a new or empty folder, so that nothing is overwritten."""
    folder = folder.resolve()
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Restore into a new folder.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".restoring-", dir=folder.parent) as staging:
            unpacked = Path(staging, "workspace")
            _unpack(file, unpacked, progress)
            with Workspace.open(unpacked).locked():
                pass  # Taking the lock checks the database.
            if folder.exists():
                folder.rmdir()
            unpacked.rename(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{file}: it is damaged, or not a face3d backup ({error})") from error
    except OSError as error:
        raise InputError(f"{error.filename or file}: {error.strerror}") from error
    return Workspace.open(folder)


def _unpack(file: Path, folder: Path, progress: Progress) -> None:
    with zipfile.ZipFile(file) as backup:
        members = [member for member in backup.infolist() if not member.is_dir()]
        if DATABASE not in backup.namelist():
            raise ValueError(f"it holds no {DATABASE}")
        if sum(member.file_size for member in members) > shutil.disk_usage(folder.parent).free:
            raise InputError(f"{file}: there isn't room to unpack it")
        for done, member in enumerate(members):
            progress(done, len(members))
            parts = PurePosixPath(member.filename).parts
            target = folder.joinpath(*parts)
            ours = parts == (DATABASE,) or (parts[1:] and parts[0] in (*FILE_TABLES, DEMO_SCANS))
            if not ours or ".." in parts or not target.resolve().is_relative_to(folder):
                raise ValueError(f"it holds {member.filename!r}")
            for parent in reversed(target.parents[: len(parts)]):
                parent.mkdir(mode=0o700, exist_ok=True)
            target.touch(0o600)
            with backup.open(member) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
