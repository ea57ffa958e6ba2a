"""Learn to pivot a box against the wall, save the run, and test what was learned."""

import actionschema as asc

schema, task = asc.tasks.load_schema("pivot"), asc.tasks.load("occluded-grasp")

learner = asc.Learner(schema, seed=0)
learner.practice(task, trials=20)
learner.save("runs/example-pivot")
print(learner.explain())

# Frozen, it never explores, and it does not move unless it expects to succeed.
production = asc.Learner.load("runs/example-pivot", schema).freeze(min_probability=0.5)
print(asc.evaluate(production, task, episodes=10))
