"""The simulated scanners, and what can go wrong with a scan."""

from dataclasses import dataclass

from face3d_gui.scans.scan import Camera


@dataclass(frozen=True)
class Scanner:
    camera: Camera
    distance: float  # mm to a typical nose tip.
    noise: float  # mm, on a surface that faces the sensor.
    depth_step: float  # mm.

    @property
    def units_per_mm(self) -> float:
        return (self.camera.units_per_metre or 1000) / 1000


@dataclass(frozen=True)
class Faults:
    noise: bool = True
    spikes: bool = True
    holes: bool = True  # At eyes, brows and hair, and where the beam grazes the skin.
    missing_nose: bool = False
    moved: bool = False  # The subject turned while the beam swept down the face.


def _camera(width: int, height: int, focal: float, units_per_metre: float) -> Camera:
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2, units_per_metre)


LASER = Scanner(_camera(320, 360, 1200.0, 20000.0), 1180.0, 0.1, 0.05)
FINE = Scanner(_camera(640, 480, 2400.0, 20000.0), 1530.0, 0.1, 0.05)
COARSE = Scanner(_camera(256, 212, 365.0, 1000.0), 710.0, 1.3, 4.0)

USUAL_FAULTS = Faults()
NO_FAULTS = Faults(noise=False, spikes=False, holes=False)
