"""Whether decisions keep the false accept rate that they show, on people never trained on.

python -m tests.benchmarks.decisions DATASET...

Each data set needs its own split. The guided path takes its first twelve `eval` subjects.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from face3d_gui import engine
from face3d_gui.workspace import Workspace, datasets, people

JOB = engine.Job()
MOST_STRANGERS = 100


def deployed(workspace, dataset_id, records):
    point = engine.train(JOB, workspace, records).point
    (result,) = engine.evaluate(JOB, workspace, dataset_id, engine.Study(use_model=True)).results
    far, tar = (rate.value for rate in result.deployed)
    print(f"  trained: shown {point.false_accept_rate:.3%}, measured {far:.3%}, genuine {tar:.1%}")


def attempts(workspace, probes):
    """Every probe claims every enrolled person but the demo's."""
    counts = {"genuine": Counter(), "impostor": Counter()}
    sources, shown = [record.source for record in probes], set()
    for person in people.everyone(workspace):
        if not person.synthetic:
            for record, attempt in zip(
                probes, engine.verify(JOB, workspace, person.name, sources), strict=True
            ):
                counts["genuine" if record.subject == person.name else "impostor"][
                    attempt.decision
                ] += 1
                shown.add(attempt.false_accept_rate)
    rates = [f"{rate:.2%}" for rate in shown - {None}]
    return f"shown {rates}, " + ", ".join(f"{kind} {dict(n)}" for kind, n in counts.items())


def guided(workspace, records):
    scans = defaultdict(list)
    for record in sorted(records, key=lambda record: record.part != "eval"):
        scans[record.subject].append(record)
    twelve = list(scans)[:12]
    engine.make_demo(JOB, workspace)
    engine.enrol_subjects(JOB, workspace, [record for who in twelve for record in scans[who][:2]])
    probes = [record for who in twelve for record in scans[who][2:]]
    probes += [record for who in list(scans)[12:] for record in scans[who]][:MOST_STRANGERS]
    print("  under the demo's model:", attempts(workspace, probes))
    engine.train_from_enrolled(JOB, workspace)
    print("  after the guided path:", attempts(workspace, probes), flush=True)


def main(paths):
    for path in map(Path, paths):
        print(path.name)
        with tempfile.TemporaryDirectory() as scratch:
            workspace = Workspace.open(Path(scratch, "trained"))
            dataset_id = engine.register(JOB, workspace, [path]).dataset_id
            records = datasets.records_of(workspace, dataset_id)
            deployed(workspace, dataset_id, records)
            guided(Workspace.open(Path(scratch, "guided")), records)


if __name__ == "__main__":
    main(sys.argv[1:])
