"""The half of against_bob.py that runs in bob's environment."""

import csv
import json
import sys
from pathlib import Path

import bob.measure
import numpy as np
from bob.learn.em import GMMMachine

with Path(sys.argv[1]).open(newline="") as file:
    rows = list(csv.DictReader(file))
scores = np.array([float(row["score"]) for row in rows])
same = np.array([row["probe_subject_id"] == row["bio_ref_subject_id"] for row in rows])
# A failure is a miss where the pair is genuine, and no trial where it isn't.
genuine = np.nan_to_num(scores[same], nan=np.nanmin(scores) - 1)
impostor = scores[~same & np.isfinite(scores)]
threshold = bob.measure.far_threshold(impostor, genuine, 0.001)

given = {name: values.astype(float) for name, values in np.load(sys.argv[2]).items()}
ubm = GMMMachine(len(given["weights"]))
ubm.weights, ubm.means, ubm.variances = given["weights"], given["means"], given["variances"]
client = GMMMachine(
    ubm.n_gaussians,
    trainer="map",
    ubm=ubm,
    max_fitting_steps=3,
    convergence_threshold=None,
    map_relevance_factor=16,
).fit(given["vectors"])

result = {
    "eer": bob.measure.eer(impostor, genuine),
    "tar": 1 - bob.measure.farfrr(impostor, genuine, threshold)[1],
    "means": np.asarray(client.means).tolist(),
}
print(json.dumps(result))
