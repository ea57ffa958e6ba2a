from pathlib import Path

import numpy as np
import pytest

import actionschema as asc

ROWS = [[0.01, -0.02, 0.03, 0.6, 0, 0, 0.8], [0, 0, 0.05, 0, 1, 0, 0]]
CLEAN = "x,y,z,qw,qx,qy,qz\n0.01,-0.02,0.03,0.6,0,0,0.8\n0,0,0.05,0,1,0,0\n"


def loaded(content, name="grasps.csv", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return asc.Pose.stack(asc.load_grasps(name, **options)).xyz_wxyz


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "sep=,\nMy grasps\n# " + CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").upper(),
        "\n" + CLEAN.replace("\n", "\n,,,,,,\n\n").replace(",", ", "),
        "score,QX,qy,qz,q_w,x,y,z\n9,0,0,0.8,0.6,1e-2,-0.02,0.03\n8,1,0,0,0,0,0,0.05",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(text):
    assert loaded(text, "GRASPS.CSV") == pytest.approx(np.array(ROWS))


def test_matrices_units_and_depth():
    grasps = asc.Pose.from_xyz_wxyz(ROWS)
    wrists = grasps @ asc.Pose.from_wxyz((0, 0, -0.1))
    np.save("grasps.npy", asc.Pose(1000 * wrists.position, wrists.rotation).matrix.astype("f4"))
    found = asc.Pose.stack(asc.load_grasps("grasps.npy", units="mm", depth=0.1))
    assert found.matrix == pytest.approx(grasps.matrix, abs=1e-6)
    with pytest.raises(asc.InputError, match="Give its units"):
        asc.load_grasps("grasps.npy")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("qw", "w"), "must name x, y, z, qw.* It has: x, y, z, w"),
        (CLEAN.replace("0.05", "nan"), "line 3 has 'nan' for z"),
        (CLEAN.replace(",0.8", ""), "line 2 has '' for qz"),
        (CLEAN.replace("0.6", "0,6"), "line 2 has more cells"),
        (CLEAN.replace(",1,", ",0,"), "cannot be zero"),
        (CLEAN.splitlines()[0], "no grasps"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(content, message):
    with pytest.raises(asc.InputError, match=message):
        loaded(content)


def test_a_transposed_or_pickled_array_is_refused():
    np.save("turned.npy", asc.Pose.from_xyz_wxyz(ROWS).matrix.swapaxes(1, 2))
    np.save("pickled.npy", np.array([{}]))
    for name, message in (("turned.npy", "transposed"), ("pickled.npy", "pickle")):
        with pytest.raises(asc.InputError, match=message):
            asc.load_grasps(name)
