"""One study on one worker, on two, and on a two-node cluster. Run with only loopback."""

import json
import os
import signal
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

import actionschema as asc
from actionschema.studies.comparison import Comparison

TINY = asc.SACSettings(hidden=16, batch=16, worlds=2, random_episodes=2, validate_every=160)
HERE = Path.cwd()


def scenes(rng):
    if (HERE / "armed").exists() and os.getpid() != int((HERE / "armed").read_text()):
        with (HERE / "scenes").open("ab", buffering=0) as file:
            file.write(b".")
            count = file.tell()  # the file's size may already include the other worker's next one
        if count == 250:
            (HERE / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
    return asc.Scene([asc.Box((0.04, 0.12, 0.04), yaw=rng.uniform(-1, 1))])


def study(out, **where):
    for name in ("scenes", "killed"):
        Path(name).unlink(missing_ok=True)
    methods = {"schema": asc.tasks.load_schema("pick"), "sac": TINY}
    task = asc.Task(scenes)
    asc.compare(task, methods, 3, seeds=2, trials=6, steps=160, out=out, films=False, **where)
    seeds = [seed for method in Comparison.load(out).methods.values() for seed in method.seeds]
    return [(seed.evaluation.trials, seed.curve) for seed in seeds]


if __name__ == "__main__":
    alone = study("one")
    Path("armed").write_text(str(os.getpid()))
    found = {"two workers": [study("two", workers=2) == alone, Path("killed").exists()]}
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 2**27}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        cluster.add_node(**node)
        found["cluster"] = [study("ray", ray=cluster.address) == alone, Path("killed").exists()]
    finally:
        cluster.shutdown()
    found["same files"] = [
        sorted(str(path.relative_to(out)) for path in Path(out).rglob("*.safetensors"))
        for out in ("one", "ray")
    ]
    Path(sys.argv[1]).write_text(json.dumps(found))
