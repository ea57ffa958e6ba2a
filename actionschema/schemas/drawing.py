"""Draws a schema from its stored structure, with the results of any trials."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text
from rich.tree import Tree

from actionschema.schemas.episode import Episode, StepRecord, format_value
from actionschema.schemas.step import VERDICT

_RECENT = 10  # tries, over which the predicted probability is averaged


def tallies(trials: Sequence[Episode]) -> dict[str, str]:
    """For each action that was tried: how it did, and what the learner has come to expect."""
    records: dict[str, list[StepRecord]] = defaultdict(list)
    for trial in trials:
        for record in trial.steps:
            records[record.action].append(record)
    texts = {}
    for path, tries in records.items():
        texts[path] = f"{sum(record.outcome.succeeded for record in tries)}/{len(tries)} passed"
        predicted = [r.probability for r in tries[-_RECENT:] if r.probability is not None]
        if predicted:
            texts[path] += f", now {sum(predicted) / len(predicted):.0%}"
    return texts


def as_tree(structure: Mapping[str, Any], results: Mapping[str, str]) -> Tree:
    tree = Tree(Text(structure["name"], "bold"))
    _add_steps(tree, structure, "", results)
    if VERDICT in results:
        tree.add(Text.assemble(("the task's verdict", "cyan"), "  ", (results[VERDICT], "green")))
    return tree


def _add_steps(
    tree: Tree, structure: Mapping[str, Any], scope: str, results: Mapping[str, str]
) -> None:
    for name, step in structure["steps"].items():
        label = Text(f"{step['after']} → {' | '.join(step['states'])}", "cyan")
        if step["checked"]:
            label.append(" (checked)", "dim")
        if step["recover"]:
            label.append(f" (recovers by {step['recover']}, {step['retries']}×)", "dim")
        branch = tree.add(label)
        for alternative, item in step["alternatives"].items():
            path = scope + ".".join(filter(None, (name, alternative)))
            text = Text.assemble((f"{alternative}: " if alternative else "", "bold"))
            if isinstance(item, Mapping):
                _add_steps(
                    branch.add(text.append(f"schema {item['name']}")), item, f"{path}.", results
                )
            else:
                branch.add(text.append(item).append(f"  {results.get(path, '')}", "green"))
    for path, value in structure["pinned"].items():
        tree.add(Text(f"fixed: {path} = {format_value(value)}", "yellow"))
