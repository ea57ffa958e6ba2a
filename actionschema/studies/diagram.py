"""A schema as a figure: states, and between them the ways to get from one to the next."""

import io
from collections.abc import Mapping
from typing import Any

import networkx as nx
from matplotlib.figure import Figure
from rich.console import Console

from actionschema.schemas.drawing import as_tree
from actionschema.studies.figures import styled

_LINE, _CHARACTER, _GAP = 0.165, 0.076, 0.42  # inches, for 9-point monospace


def diagram(structure: Mapping[str, Any], results: Mapping[str, str]) -> Figure:
    """`structure` is `schema.structure()`. `results` is from `drawing.tallies`."""
    graph, texts = nx.DiGraph(), {}
    branches = as_tree(structure, results).children
    for (name, step), branch in zip(structure["steps"].items(), branches, strict=False):
        texts["step", name] = "\n".join(map(_plain, branch.children))
        graph.add_edge(("state", step["after"]), ("step", name))
        graph.add_edges_from((("step", name), ("state", state)) for state in step["states"])
    lines = {node: texts.get(node, node[1]).split("\n") for node in graph}
    widths = {node: _CHARACTER * max(map(len, text)) + _GAP for node, text in lines.items()}

    places, depth = {}, _GAP
    layers = list(nx.topological_generations(graph))
    for layer in layers:
        height = _LINE * max(len(lines[node]) for node in layer)
        left = -sum(widths[node] for node in layer) / 2
        for node in layer:
            places[node] = (left + widths[node] / 2, depth + height / 2)
            left += widths[node]
        depth += height + _GAP
    width = max(sum(widths[node] for node in layer) for layer in layers)

    with styled(width, depth) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-width / 2, width / 2), ylim=(depth, 0))
        figure.set_layout_engine("none")
        axes.set_axis_off()
        for node, (x, y) in places.items():
            state = node[0] == "state"
            box = {"boxstyle": "round,pad=0.5" if state else "square,pad=0.5", "ec": "#57606a"}
            box["fc"] = "#ddf4ff" if state else "white"
            text = "\n".join(line.replace(" ", "\N{NO-BREAK SPACE}") for line in lines[node])
            axes.text(
                x,
                y,
                text,
                ha="center",
                va="center",
                ma="left",
                size=9,
                family="monospace",
                bbox=box,
            )
        for source, target in graph.edges:
            ends = [
                (places[node][0], places[node][1] + side * (_LINE * len(lines[node]) / 2 + 0.04))
                for node, side in ((target, -1), (source, 1))
            ]
            axes.annotate(
                "", ends[0], ends[1], arrowprops={"arrowstyle": "-|>", "color": "#57606a"}
            )
        return figure


def _plain(tree: Any) -> str:
    text = io.StringIO()
    Console(file=text, width=110, color_system=None, force_jupyter=False).print(tree)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
