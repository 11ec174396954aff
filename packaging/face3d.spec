# A folder that runs without Python:  pyinstaller packaging/face3d.spec  makes dist/face3d/.
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

root = Path(SPECPATH).parent
# Readers, pages and the engine's slow modules are imported by name, where analysis can't see it.
modules = [
    ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    for path in (root / "face3d_gui").rglob("*.py")
]
resources = [
    (str(path), str(Path("face3d_gui") / path.parent.relative_to(root)))
    for path in (root / "resources").rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
]
analysis = Analysis(
    [str(root / "face3d_gui" / "__main__.py")],
    pathex=[str(root)],
    hiddenimports=[*modules, "matplotlib.backends.backend_agg", "matplotlib.backends.backend_svg"],
    datas=resources + copy_metadata("face3d-gui", recursive=True),
    excludes=["tkinter", "pytest", "mypy", "distributed", "dask"],
    # Numba keeps compiled code only for functions whose source file it can find.
    module_collection_mode={"face3d_gui": "py"},
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="face3d")
COLLECT(program, analysis.binaries, analysis.datas, name="face3d")
