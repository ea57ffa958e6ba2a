"""Compare a learned schema with end-to-end RL and with a fixed strategy, on the same scenes."""

import actionschema as asc

pick = asc.tasks.load_schema("pick")
methods = {
    "schema": pick,  # its choices are open, so it is learned first
    "end-to-end": asc.Policy.load("mixed"),
    "always the skill": pick.fix({"reached": "extrinsic", "grasped.force": 40}),
}

if __name__ == "__main__":
    print(asc.compare("mixed", methods, episodes=15, trials=30, out="runs/example-comparison"))
    print("The report is runs/example-comparison/report.html")
