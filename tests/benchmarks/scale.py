"""Ten times the scans, and ten times the points in a scan."""

import csv
import shutil

import numpy as np
import trimesh

from face3d_gui.synthetic import make_head
from tests import writers
from tests.benchmarks.measuring import face3d
from tests.benchmarks.studies import PAPER, evaluate


def run(bench):
    corpus = bench.corpus("full")
    with (corpus / "manifest.csv").open(newline="") as file:
        rows = [row | {"path": corpus / row["path"]} for row in csv.DictReader(file)]
    for training, tested in ((94, 400), (940, 4000)):
        folder = bench.folder()
        shutil.copy(corpus / "intrinsics.json", folder)
        with (folder / "manifest.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows[:training] + rows[-tested:])
        evaluate(f"gmm with icp, {training + tested} scans", folder, bench.folder(), *PAPER)

    head = make_head(3)
    bust = trimesh.Trimesh(head.points, head.triangles, process=False)
    for count in (100_000, 1_000_000, 10_000_000):
        points = trimesh.sample.sample_surface(bust, count, seed=0)[0].astype(np.float32)
        ran = face3d("inspect", writers.write_pcd(bench.scratch / "cloud.pcd", points), "--json")
        print(f"Finding the face in {count} points: {ran}, found {ran.results[0]['face_found']}")
