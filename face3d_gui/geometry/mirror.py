"""Filling what the sensor couldn't see from the other side of the face."""

from dataclasses import replace

import cv2
import numpy as np

from face3d_gui.geometry.face import Face

FEATHER = 6.0  # mm over which a side's own depth gives way to its mirror image.


def completed(face: Face) -> Face:
    inside = cv2.distanceTransform(face.seen.astype(np.uint8), cv2.DIST_L2, 3)
    own = np.minimum(inside * (face.pitch / FEATHER), 1)
    other = own[:, ::-1] * (1 - own) ** 2
    depth = np.nan_to_num(face.depth)
    blend = (own * depth + other * depth[:, ::-1]) / np.maximum(own + other, 1e-6)
    guessed = np.where(np.isnan(face.depth), face.depth[:, ::-1], face.depth)
    return replace(face, depth=np.where(own + other > 0, blend, guessed).astype(np.float32))
