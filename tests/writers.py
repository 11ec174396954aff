"""Writers of every scan format and of an FRGC tree. They share no code with the readers.

A grid is rows × columns × 3 in mm with NaN where missing: x right, y up, z toward the sensor.
"""

import gzip
import json
import struct
from pathlib import Path

import numpy as np
from PIL import Image

from face3d_gui.scans import Camera

CAMERA = Camera(48, 64, 150.0, 150.0, 23.5, 31.5, 10000)
MESH_SUFFIXES = (".ply", ".obj", ".stl", ".off", ".glb", ".vtk", ".vtp", ".wrl")
FRGC_FOLDERS = {
    "Spring2003range": "02/03/2003",
    "Fall2003range": "10/07/2003",
    "Spring2004range": "03/23/2004",
}


def bump_depth(camera=CAMERA):
    """A lopsided dome with a nose, 600 mm away, so that any flip shows. 0 is missing."""
    rows, columns = np.indices((camera.height, camera.width))
    x, y = (columns - camera.cx) / camera.width, (rows - camera.cy) / camera.height
    nose = 20 * np.exp(-((x - 0.05) ** 2 + (y - 0.08) ** 2) / 0.005)
    depth = np.round(600 + 300 * (x**2 + y**2) + 15 * x - nose, 1)
    return np.where(x**2 + y**2 < 0.22, depth, 0)


def grid_of(depth, camera=CAMERA):
    rows, columns = np.indices(depth.shape)
    depth = np.where(depth > 0, depth, np.nan)
    x, y = (columns - camera.cx) / camera.fx, (camera.cy - rows) / camera.fy
    return np.dstack([x * depth, y * depth, -depth])


def mesh_of(grid):
    """Points, and triangles that face the sensor."""
    valid = np.isfinite(grid[..., 2])
    index = np.where(valid, np.cumsum(valid).reshape(valid.shape) - 1, -1)
    quads = np.dstack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]])
    quads = quads[(quads >= 0).all(axis=2)]
    used, corners = np.unique(quads, return_inverse=True)
    triangles = corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return grid[valid][used], triangles


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(table, pattern):
    return "".join(pattern % tuple(row) + "\n" for row in np.asarray(table).tolist())


def write_camera(path, camera=CAMERA):
    matrix = [camera.fx, 0, 0, 0, camera.fy, 0, camera.cx, camera.cy, 1]
    content = {"width": camera.width, "height": camera.height, "intrinsic_matrix": matrix}
    if camera.units_per_metre:
        content["depth_scale"] = camera.units_per_metre
    return write(path, json.dumps(content))


def write_depth(path, depth, units_per_metre=CAMERA.units_per_metre, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    units = np.round(np.nan_to_num(depth) * units_per_metre / 1000).astype(np.uint16)
    Image.fromarray(units).save(path, **options)
    return path


def write_abs(path, grid, newline="\r\n"):
    valid = np.isfinite(grid[..., 2]).ravel()
    text = [f"{grid.shape[0]} rows", f"{grid.shape[1]} columns", "pixels (flag X Y Z):"]
    text.append(" ".join(np.where(valid, "1", "0")) + " ")
    for plane in np.where(valid, grid.reshape(-1, 3).T, -999999.0):
        text.append("".join(f"{value:f} " for value in plane.tolist()))
    data = newline.join([*text, ""]).encode()
    return write(path, gzip.compress(data, 1, mtime=0) if path.suffix == ".gz" else data)


def write_bnt(path, grid, image_name="texture.png"):
    rows, columns = grid.shape[:2]
    v, u = (np.indices((rows, columns)) + 0.5) / [[[rows]], [[columns]]]
    planes = np.where(np.isfinite(grid[..., 2]), [*grid.transpose(2, 0, 1), u, v], -1e9)
    header = struct.pack("<HHdH", rows, columns, -1e9, len(image_name)) + image_name.encode()
    return write(path, header + struct.pack("<I", planes.size) + planes[:, ::-1].tobytes())


def write_pcd(path, points, encoding="binary", colours=None):
    """A grid or N × 3 in mm, written as PCL does: metres, y down, z away, a padding field."""
    height, width = points.shape[:2] if points.ndim == 3 else (1, len(points))
    xyz = (points.reshape(-1, 3) * [1e-3, -1e-3, -1e-3]).astype("<f4")
    rgb = np.zeros((len(xyz), 3), int) if colours is None else colours.reshape(-1, 3)
    packed = (rgb @ [65536, 256, 1]).astype("<u4")
    header = (
        "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z _ rgb\nSIZE 4 4 4 1 4\nTYPE F F F U U\n"
        f"COUNT 1 1 1 4 1\nWIDTH {width}\nHEIGHT {height}\nVIEWPOINT 0 0 0 1 0 0 0\n"
        f"POINTS {len(xyz)}\nDATA {encoding}\n"
    )
    if encoding == "ascii":
        body = lines(np.column_stack([xyz, packed]), "%.8g\t%.8g  %.8g %d").encode()
    elif encoding == "binary":
        body = np.column_stack([xyz.view("<u4"), 0 * packed, packed]).tobytes()
    else:
        plain = xyz.T.tobytes() + packed.tobytes()
        squeezed = lzf(plain)
        body = struct.pack("<II", len(squeezed), len(plain)) + squeezed
    return write(path, header.encode() + body)


def lzf(data):
    """Literal runs, and references wherever the last four bytes repeat."""
    out, at = bytearray(), 0
    while at < len(data):
        length = 0
        while at >= 4 and length < min(264, len(data) - at):
            if data[at + length] != data[at + length - 4]:
                break
            length += 1
        if length >= 3:
            out += bytes([(length - 2) << 5, 3] if length < 9 else [7 << 5, length - 9, 3])
        else:
            length = min(16, len(data) - at)
            out += bytes([length - 1]) + data[at : at + length]
        at += length
    return bytes(out)


def write_xyz(path, points):
    return write(path, lines(points, "%.5f %.5f %.5f"))


def write_mesh(path, points, triangles, **options):
    """In the format that the suffix names."""
    if path.suffix in (".vtk", ".vtp"):
        return write_with_vtk(path, points, triangles, **options)
    if path.suffix == ".wrl":
        return write_vrml(path, points, triangles, **options)
    import trimesh

    mesh = trimesh.Trimesh(points, triangles, process=False)
    return write(path, mesh.export(**{"file_type": path.suffix[1:]} | options))


def write_vrml(path, points, triangles, version=2, move=""):
    point = f"point [\n{lines(points, '%.7e %.7e %.7e,')}]"
    index = f"coordIndex [\n{lines(triangles, '%d, %d, %d, -1,')}]"
    if version == 1:
        return write(
            path,
            f"#VRML V1.0 ascii\nSeparator {{\nTransform {{ {move} }}\n"
            f"Coordinate3 {{ {point} }}\nIndexedFaceSet {{ {index} }}\n}}\n",
        )
    return write(
        path,
        f"#VRML V2.0 utf8\n# A comment {{\nDEF Face Transform {{ {move} children [ Shape {{\n"
        "appearance Appearance { material Material { diffuseColor 1 1 1 emissiveColor 0 0 0 } }\n"
        f"geometry IndexedFaceSet {{ solid FALSE coord Coordinate {{ {point} }} {index} }}\n"
        "} ] }\n",
    )


def write_with_vtk(path, points, triangles, calls=(), colours=None):
    """`calls` are the writer's methods with their arguments, such as ("SetFileVersion", 42)."""
    from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
    from vtkmodules.vtkIOLegacy import vtkPolyDataWriter
    from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

    mesh, places, cells = vtkPolyData(), vtkPoints(), vtkCellArray()
    places.SetData(numpy_to_vtk(points, deep=True))
    cells.SetData(triangles.shape[1], numpy_to_vtkIdTypeArray(triangles.ravel(), deep=True))
    mesh.SetPoints(places)
    mesh.SetPolys(cells)
    if colours is not None:
        mesh.GetPointData().SetScalars(numpy_to_vtk(colours, deep=True))
    writer = vtkPolyDataWriter() if path.suffix == ".vtk" else vtkXMLPolyDataWriter()
    for name, *arguments in calls:
        getattr(writer, name)(*arguments)
    path.parent.mkdir(parents=True, exist_ok=True)
    writer.SetFileName(str(path))
    writer.SetInputData(mesh)
    assert writer.Write()
    return path


def write_sigset(path, entries, complex_form=False):
    """`entries` are (subject, recording, file name)."""
    simple = (
        '<biometric-signature name="{0}"><presentation name="{1}" file-name="{2}"/>'
        "</biometric-signature>\n"
    )
    nested = (
        '<complex-biometric-signature name="{0}"><complex-presentation name="{1}">'
        '<presentation-component><data file-name="texture.ppm"/></presentation-component>'
        '<presentation-component><data file-name="{2}"/></presentation-component>'
        "</complex-presentation></complex-biometric-signature>\n"
    )
    namespace = ' xmlns="http://www.bee-biometrics.org/schemas/sigset/0.1"' if complex_form else ""
    body = "".join((nested if complex_form else simple).format(*entry) for entry in entries)
    return write(path, f"<biometric-signature-set{namespace}>\n{body}</biometric-signature-set>\n")


def write_frgc_tree(root: Path, scans):
    """`scans` are (a key of FRGC_FOLDERS, a five-digit subject, a grid, pixel marks by name).

    Gives the sigset entries, in the order of `scans`.
    """
    tags = {"left_eye": "LeftEyeCenter", "right_eye": "RightEyeCenter"}
    entries, recordings = [], []
    for number, (folder, subject, grid, marks) in enumerate(scans):
        name = f"nd1/{folder}/{subject}d{2 * number + 96}.abs"
        write_abs(root / f"{name}.gz", grid)
        entries.append((f"nd1S{subject}", f"nd1R{number + 1000}", name))
        points = "".join(
            f'<{tags.get(mark, mark.title())} x="{x:.0f}" y="{y:.0f}"/>'
            for mark, (x, y) in marks.items()
        )
        recordings.append(
            f'<Recording recording_id="{entries[-1][1]}" subject_id="nd1S{subject}" '
            f'capturedate="{FRGC_FOLDERS[folder]}">{points}</Recording>\n'
        )
    lists = root / "BEE_DIST/FRGC2.0/signature_sets/experiments"
    training = [entry for entry in entries if "Spring2003" in entry[2]]
    others = [entry for entry in entries if entry not in training]
    write_sigset(lists / "FRGC_Exp_2.0.3_Training.xml", training)
    write_sigset(lists / "FRGC_Exp_2.0.3_Target.xml", others, complex_form=True)
    write_sigset(lists / "FRGC_Exp_2.0.3_Query.xml", others, complex_form=True)
    write(
        root / "BEE_DIST/FRGC2.0/metadata/FRGC_2.0_Metadata.xml",
        f"<CoordinateData>\n{''.join(recordings)}</CoordinateData>\n",
    )
    return entries
