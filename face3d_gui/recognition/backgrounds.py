"""What training learns. No background holds a name or a scan's template."""

from dataclasses import dataclass

from face3d_gui.arrays import Floats
from face3d_gui.settings import Settings


@dataclass(frozen=True, eq=False)
class Mixture:
    """Gaussians with diagonal covariances."""

    weights: Floats
    means: Floats  # Mixtures × features.
    variances: Floats


@dataclass(frozen=True, eq=False)
class GmmBackground:
    settings: Settings
    mixtures: tuple[Mixture, ...]  # The UBM of each sub-image.


@dataclass(frozen=True, eq=False)
class PcaBackground:
    settings: Settings
    mean: Floats  # Rows × columns × channels; NaN where few faces reach.
    projection: Floats  # Components × the mean's finite values.


@dataclass(frozen=True, eq=False)
class SiftBackground:
    settings: Settings
    low: Floats  # The values of each channel that become black and white.
    high: Floats
    mean: Floats  # Of the descriptors.
    projection: Floats


@dataclass(frozen=True, eq=False)
class RobustBackground:
    settings: Settings
    gmm: GmmBackground


Background = GmmBackground | PcaBackground | SiftBackground | RobustBackground


@dataclass(frozen=True, eq=False)
class Cohort:
    """The training templates that clients are set against."""

    templates: Floats
    gram: Floats  # Empty where the method has no SVM.
