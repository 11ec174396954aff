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
class Atlas:
    """The average training face, on the coarse grid that `robust` compares faces on."""

    target: Floats  # The normals that faces are warped to, and how surely the face is there.
    mean: Floats  # Of each layer; NaN where few faces reach.


@dataclass(frozen=True, eq=False)
class Discriminants:
    """For each region of one family, the directions that tell people apart."""

    family: str
    centres: Floats  # Regions × features.
    projections: Floats  # Regions × features × directions.
    usual_departures: Floats  # The median training face's, from the average face.
    weight: float  # Of each region. Over all families they add up to 1.


@dataclass(frozen=True, eq=False)
class RegionModel:
    people: int
    families: tuple[Discriminants, ...]
    # The share of fine detail's variance that belongs to the person: high for a good scanner.
    repeatability: float
    blends: Floats  # Random mixes of all the training scans, which stand in for impostors.


@dataclass(frozen=True, eq=False)
class RobustBackground:
    settings: Settings
    gmm: GmmBackground
    atlas: Atlas
    regions: RegionModel


Background = GmmBackground | PcaBackground | SiftBackground | RobustBackground


@dataclass(frozen=True, eq=False)
class Cohort:
    """The training templates that clients are set against."""

    templates: Floats
    gram: Floats  # Empty where the method has no SVM.
