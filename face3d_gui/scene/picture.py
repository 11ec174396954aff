"""The inspector's three views as a picture file, with no window."""

import multiprocessing
import os
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from face3d_gui.engine.viewing import Sight
from face3d_gui.engine.viewing_meshes import Mesh, face_mesh
from face3d_gui.errors import InputError
from face3d_gui.files import replacing
from face3d_gui.scene import painting
from face3d_gui.scene.orbit import PORTRAIT, Frame, Orbit, Projection
from face3d_gui.scene.overlays import OVERLAYS, Overlay, overlay_of, why_unavailable
from face3d_gui.scene.parts import Part
from face3d_gui.scene.rendering import dotted
from face3d_gui.scene.stages import frame_of

_WIDTH, _HEIGHT, _GAP, _TOP, _BOTTOM = 480, 560, 12, 56, 76
_INK, _MUTED, _PANEL = "#1a2130", "#5c6678", "#dde3ed"


def save_picture(file: Path, sight: Sight, overlay: str = "angles") -> None:
    """The raw scan, the localized face and its map. Without OpenGL 3.2, two flat views."""
    if file.suffix.lower() not in (".png", ".jpg", ".jpeg", ".tif", ".tiff"):
        raise InputError(f"{file}: a picture is saved as .png, .jpg or .tif")
    maps, shown, panels = sight.maps, Overlay(), {}
    if maps and (reason := why_unavailable(overlay, maps)):
        raise InputError(f"The {overlay} overlay can't be drawn: {reason}.")
    draw = _rendered if opengl_works() else _dotted
    panels["Raw scan"] = draw([Part(sight.raw)], frame_of(sight, False))
    if maps:
        shown, mesh = overlay_of(overlay, maps), face_mesh(maps.face)
        texture = painting.texture(maps.face, shown)
        if opengl_works():
            panels["Localized"] = _rendered([painting.face_part(maps.face, mesh, shown)], Frame())
        flat = Image.fromarray(painting.flat_picture(maps.face, mesh, shown, texture))
        flat.thumbnail((_WIDTH - 50, _HEIGHT - 80), Image.Resampling.LANCZOS)
        panels["Map" if overlay == "none" else OVERLAYS[overlay]] = flat
    with replacing(file) as temporary:
        _laid_out(sight, panels, shown).save(temporary)


@cache
def opengl_works() -> bool:
    """Tried in another process, because VTK crashes where it doesn't."""
    trial = multiprocessing.get_context("spawn").Process(target=_try_opengl, daemon=True)
    trial.start()
    trial.join(60)
    trial.kill()
    return trial.exitcode == 0


def _try_opengl() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    corners = np.array([[-50, -50, 0], [50, -50, 0], [0, 50, 0]], np.float32)
    drawn = _rendered([Part(Mesh(corners, cells=np.array([[0, 1, 2]])))], Frame())
    os._exit(0 if np.asarray(drawn)[_HEIGHT // 2, _WIDTH // 2, 3] else 1)


def _rendered(parts: Sequence[Part], frame: Frame) -> Image.Image:
    from face3d_gui.scene.renderer import Renderer

    renderer = Renderer()
    projection = Projection.of(frame, PORTRAIT, (_WIDTH, _HEIGHT), (34, 16))
    pixels = renderer.render(parts, projection, density=2).pixels
    renderer.close()
    premultiplied = Image.frombytes("RGBa", (2 * _WIDTH, 2 * _HEIGHT), pixels.tobytes())
    return premultiplied.reduce(2).convert("RGBA")


def _dotted(parts: Sequence[Part], frame: Frame) -> Image.Image:
    pixels = dotted(parts, Projection.of(frame, Orbit(), (_WIDTH, _HEIGHT), (34, 16))).pixels
    return Image.fromarray(pixels).resize((_WIDTH, _HEIGHT), Image.Resampling.BILINEAR)


def _laid_out(sight: Sight, panels: dict[str, Image.Image], overlay: Overlay) -> Image.Image:
    width = len(panels) * (_WIDTH + _GAP) + _GAP
    picture = Image.new("RGB", (width, _TOP + _HEIGHT + _BOTTOM), "white")
    draw = ImageDraw.Draw(picture)
    facts = ["Synthetic"] * sight.synthetic
    facts += [sight.settings.localization, sight.localized.quality.grade, *sight.problems]
    draw.text((_GAP + 2, 10), sight.entry.record.name, _INK, _font(17, "SemiBold"))
    draw.text((_GAP + 2, 33), "  ·  ".join(facts), _MUTED, _font(13))
    for number, (title, panel) in enumerate(panels.items()):
        left = _GAP + number * (_WIDTH + _GAP)
        draw.rounded_rectangle((left, _TOP, left + _WIDTH, _TOP + _HEIGHT), 10, _PANEL)
        corner = left + (_WIDTH - panel.width) // 2, _TOP + (_HEIGHT - panel.height) // 2
        picture.paste(panel, corner, panel)
        draw.text((left + 14, _TOP + 11), title, _INK, _font(14, "SemiBold"))
    middle, top = width - _GAP - _WIDTH // 2, _TOP + _HEIGHT + 12
    if scale := overlay.scale:
        draw.text((middle, top), scale.caption, _INK, _font(13), "ma")
        picture.paste(Image.fromarray(scale.ramp(300)).resize((300, 11)), (middle - 150, top + 21))
        for offset, tick in zip((-150, 0, 150), scale.ticks(), strict=True):
            draw.text((middle + offset, top + 36), tick, _MUTED, _font(12), "ma")
    for line, (colour, words) in enumerate(overlay.key):
        left, y = middle - 130, top + 19 * line
        draw.rectangle((left, y + 2, left + 11, y + 13), colour)
        draw.text((left + 19, y), words, _INK, _font(13))
    return picture


def _font(size: int, weight: str = "Regular") -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(
        str(files("face3d_gui.resources") / f"fonts/Inter-{weight}.otf"), size
    )
