"""Success models: P(succ | s, a) for one step."""
