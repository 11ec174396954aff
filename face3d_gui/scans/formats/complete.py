"""Checks that a mesh file is whole and within the limits, which trimesh leaves to its caller."""

import json
import re
import struct

import numpy as np

from face3d_gui.scans.files import CUT_SHORT, MAX_POINTS, MAX_TRIANGLES, Unusable, check_count


def check_ply(data: bytes) -> None:
    end = re.search(rb"^end_header[ \t\r]*\n", data[:1_000_000], re.MULTILINE)
    if not data.startswith(b"ply") or not end:
        raise Unusable("it has no complete PLY header")
    header, body = data[: end.start()], data[end.end() :]
    elements = re.findall(rb"^element\s+(\w+)\s+(\S+)", header, re.MULTILINE)
    rows = sum(
        check_count(int(count))
        if name == b"vertex"
        else check_count(int(count), MAX_TRIANGLES, "polygons")
        for name, count in elements
    )
    if re.search(rb"^format\s+ascii", header, re.MULTILINE):
        last = header[header.rfind(b"\nelement") :]
        _check_rows(body, rows, 0 if b"property list" in last else last.count(b"\nproperty"))
    elif len(body) < rows:
        raise Unusable(CUT_SHORT)


def check_off(data: bytes) -> None:
    text = re.sub(rb"#.*", b"", data)
    header = re.match(rb"\s*C?OFF\s*(\d+)\s+(\d+).*\n", text)
    if not header:
        raise Unusable("it doesn't begin with OFF and its counts")
    points, polygons = int(header[1]), int(header[2])
    rows = check_count(points) + check_count(polygons, MAX_TRIANGLES, "polygons")
    _check_rows(text[header.end() :], rows, 0 if polygons else 3)


def _check_rows(body: bytes, rows: int, last_width: int) -> None:
    """A `last_width` of 0 means that the last row gives its own."""
    body = body.strip()
    last = body.rpartition(b"\n")[2].split()
    lines = body.count(b"\n") + 1 - len(re.findall(rb"\n[ \t\r]*(?=\n)", body))
    if not rows:
        raise Unusable("it holds no points")
    if not last or lines < rows:
        raise Unusable(CUT_SHORT)
    if len(last) < (last_width or (last[0].isdigit() and int(last[0]) + 1)):
        raise Unusable(CUT_SHORT)


def check_stl(data: bytes) -> None:
    count = int.from_bytes(data[80:84], "little")
    if len(data) == 84 + 50 * count:  # Binary, even if it begins with "solid".
        check_count(count, MAX_TRIANGLES, "triangles")
    elif b"\0" in data[:1000] or b"endsolid" not in data[-1000:].lower():
        raise Unusable(f"it isn't a whole STL file, or {CUT_SHORT}")


def check_obj(data: bytes) -> None:
    """OBJ has no counts, so this goes by the signs that a cut leaves."""
    points = len(re.findall(rb"(?m)^[ \t]*v[ \t]", data))
    polygons = len(re.findall(rb"(?m)^[ \t]*f[ \t]", data))
    check_count(polygons, MAX_TRIANGLES, "polygons")
    if not check_count(points):
        raise Unusable("it holds no points")
    stated = re.search(rb"(?m)^# Vertices: (\d+)\s+# Faces: (\d+)", data[:1000])  # MeshLab's.
    fewer = stated and (points < int(stated[1]) or polygons < int(stated[2]))
    if (fewer and b"# End of File" not in data[-100:]) or (not polygons and b"\nvt " in data):
        raise Unusable(CUT_SHORT)
    if not data.rstrip(b" \t").endswith((b"\n", b"\r")) and not _obj_is_closed(data, points):
        raise Unusable(f"its last line is unfinished: {CUT_SHORT}")


def _obj_is_closed(data: bytes, points: int) -> bool:
    last = data.rpartition(b"\n")[2].split()
    if last[0] == b"f" and (len(last) < 4 or last[1].count(b"/") != last[-1].count(b"/")):
        return False
    corners = re.sub(rb"/\S*", b"", b" ".join(re.findall(rb"(?m)^[ \t]*f[ \t](.*)", data)))
    used = len(np.unique(np.array(corners.split())))
    return used == points if last[0] == b"f" else last[0] == b"#" and b"\n" in data


def check_glb(data: bytes) -> None:
    magic, _, size, json_size = struct.unpack_from("<4sIII", data)
    if magic != b"glTF":
        raise Unusable("it doesn't begin like a GLB file")
    if len(data) < size:
        raise Unusable(CUT_SHORT)
    content = json.loads(data[20 : 20 + json_size])
    for name in content.get("extensionsRequired", []):
        if "draco" in name or "meshopt" in name:
            raise Unusable(f"its mesh is compressed ({name}); export it without compression")
    for accessor in content.get("accessors", []):
        limit = 3 * MAX_TRIANGLES if accessor["type"] == "SCALAR" else MAX_POINTS
        check_count(accessor["count"], limit, "values in one array")
        if accessor["count"] > len(data):  # An array with no data would be filled with zeros.
            raise Unusable("an array is longer than the file")
