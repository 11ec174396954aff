import json

from face3d_gui.cli import run
from face3d_gui.scans import read_scan
from tests import writers


def test_a_tree_in_frgcs_form_runs_the_time_lapse_experiment(records, tmp_path, capsys):
    """Subject 0 is in training and in evaluation, as 184 of FRGC's are."""
    semesters = ["Fall2003range", "Fall2003range", "Spring2004range"]
    plan = [("Spring2003range", person, 3 * person) for person in range(6)]
    plan += [
        (semesters[shot], person, 3 * person + shot) for person in (16, 17, 18) for shot in range(3)
    ]
    plan += [(semesters[shot], 0, shot) for shot in (1, 2)]
    scans = [
        (
            folder,
            f"{2000 + person:05d}",
            read_scan(records[row].source).points[::2, ::2],
            {name: (x / 2, y / 2) for name, (x, y) in records[row].source.pixel_marks.items()},
        )
        for folder, person, row in plan
    ]
    writers.write_frgc_tree(tmp_path / "FRGC-2.0-dist", scans)
    options = ["--experiment", "3", "--set", "mixtures=16", "--json"]
    assert (
        run(
            [
                "evaluate",
                str(tmp_path / "FRGC-2.0-dist"),
                "--workspace",
                str(tmp_path / "w"),
                *options,
            ]
        )
        == 0
    )
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(r["variant"], r["protocol"]) for r in results] == [
        (variant, protocol)
        for variant in ("gmm", "pca", "sift")
        for protocol in ("roc1", "roc2", "roc3")
    ]
    within_a_year = results[1]
    assert (within_a_year["counts"]["scans"], within_a_year["failure_to_acquire"]) == (11, 0)
    assert within_a_year["eer"] < 0.25
    assert "approximate" in within_a_year["protocol_title"]
    assert "1 subjects are in both" in within_a_year["notes"][0]
