"""Kill import, train, enrol and forget at seeded random moments, and check the workspace.

python -m tests.benchmarks.kills --kills 200
"""

import argparse
import os
import random
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path

from face3d_gui import engine
from face3d_gui.scans import read_dataset
from face3d_gui.settings import Settings
from face3d_gui.synthetic import write_population
from face3d_gui.workspace import Workspace, datasets, models, people

ACTIONS = ("enrol", "import", "train", "forget")


class Harness:
    def __init__(self, folder):
        self.manifest = write_population(folder / "scans", train=(8, 2), evaluation=(6, 1))
        self.records = read_dataset(self.manifest).records
        self.spare = [record.source for record in self.records if record.part == "eval"]
        self.workspace = Workspace.open(folder / "workspace")
        self.job = engine.Job(workers=1)
        self.confirmed = {}  # Each enrolled name's scan.

    def prepare(self, action, turn):
        """Returns the work to be killed, and the name that it enrols or forgets."""
        job, workspace, name = self.job, self.workspace, f"person-{turn:04d}"
        scan = self.spare[turn % len(self.spare)]
        if action == "import":
            for stored in datasets.all_datasets(workspace):
                datasets.remove(workspace, stored.id)
            return lambda: engine.import_dataset(job, workspace, [self.manifest]), None
        if action == "train":
            settings = Settings(variant="gmm", mixtures=16, ubm_sample=5000, seed=turn)
            return lambda: engine.train(job, workspace, self.records, settings), None
        if action == "enrol":
            return lambda: engine.enrol(job, workspace, name, [scan]), name
        # Every other time they are in the training set, so that the model is rewritten too.
        engine.enrol(job, workspace, name, [self.records[0].source if turn % 8 < 4 else scan])
        return lambda: engine.forget(job, workspace, name), name

    def run(self, work, kill_after):
        """Returns whether the work was confirmed, and how long the process lived."""
        began = time.monotonic()
        if (child := os.fork()) == 0:
            status = 1
            try:
                work()
                status = 0
            finally:
                os._exit(status)
        if kill_after is not None:
            time.sleep(kill_after)
            os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL), "the work failed by itself"
        return status == 0, time.monotonic() - began

    def check(self, action, name, confirmed):
        workspace = Workspace.open(self.workspace.root)
        everyone = {person.name: person for person in people.everyone(workspace)}
        assert not confirmed or name is None or (name in everyone) == (action == "enrol")
        if name in everyone:
            self.confirmed[name] = everyone[name].scans[0].source
        elif name:
            files = filter(Path.is_file, workspace.root.rglob("*"))
            assert action == "enrol" or not any(name.encode() in f.read_bytes() for f in files)
        assert everyone.keys() == self.confirmed.keys()
        assert all(person.ready for person in everyone.values())
        assert all(scan.path.is_file() for scan in self.confirmed.values())
        # Whole, but for the scans of anyone forgotten.
        assert all(each.scans >= 19 for each in datasets.all_datasets(workspace))
        assert models.read_templates(models.required(workspace).file).subjects
        for who, scan in list(self.confirmed.items())[-2:]:
            assert engine.verify(self.job, workspace, who, [scan])[0].decision == "accept"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    wanted, rng = parser.parse_args().kills, random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(Path(folder))
        for action in ("import", "train"):  # Compiles, so that children needn't.
            harness.prepare(action, 0)[0]()
        killed, takes, turn = Counter(), {}, 0
        while killed.total() < wanted:
            action, turn = ACTIONS[turn % len(ACTIONS)], turn + 1
            work, name = harness.prepare(action, turn)
            moment = rng.uniform(0, 1.1 * takes[action]) if action in takes else None
            confirmed, lived = harness.run(work, moment)
            takes.setdefault(action, lived)
            killed[action] += not confirmed
            harness.check(action, name, confirmed)
        print(f"{killed.total()} kills in {turn} runs, {dict(killed)}: nothing confirmed was lost")


if __name__ == "__main__":
    main()
