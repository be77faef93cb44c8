"""Describes what a program can rely on. The folder of each release holds that release's own description."""

import inspect

import typer

import metrics
import metrics.cli

FILES = {
    "models.csv": "label,old,new,town\n" + "".join(f"{i % 2},0.{i % 7}5,0.{i % 9}5,t{i % 3}\n" for i in range(40)),
    "classes.csv": "label,p_a,p_b,p_c\na,0.7,0.2,0.1\nb,0.1,0.8,0.1\nc,0.5,0.2,0.3\n",
    "counts.csv": "score,positives,negatives\n0.9,3,1\n0.2,1,5\n",
    "run.txt": "a Q0 x 1 2.5 t\na Q0 y 2 1.5 t\nb Q0 x 1 1.5 t\n",
    "qrels.txt": "a 0 y 1\nb 0 x 2\nc 0 x 1\n",
    "vectors.csv": "label,a,b\nx,1,0.5\nx,1.5,0.1\ny,0.2,1.5\ny,0.1,0.9\n",
}
COMMANDS = (
    "ap models.csv --label label --score old --score new --baseline old --interval",
    "ap models.csv --label label --score new --by town --convention voc10 --interval",
    "ap classes.csv",
    "ap counts.csv",
    "retrieval run.txt --qrels qrels.txt -k 2 --interval",
    "embeddings vectors.csv --interval",
)


def parameters(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def public_values():
    curve = metrics.pr_curve([1, 0], [0.9, 0.1])
    return {
        "curve": curve,
        "point": curve.at(0.5),
        "evaluation": metrics.evaluate_lists([["a"]], ["a"]),
        "error": metrics.InputError("message", "option"),
    }


def members():
    return {name: [m for m in dir(value) if not m.startswith("_")] for name, value in public_values().items()}


def signatures():
    found = {name: getattr(metrics, name) for name in metrics.__all__ if name != "MetricWarning"}
    methods = {name: getattr(metrics.Curve, name) for name in members()["curve"] if hasattr(metrics.Curve, name)}
    found |= {f"Curve.{name}": method for name, method in methods.items() if callable(method)}
    return {name: parameters(value) for name, value in found.items()}


def flags():
    return {
        name: {
            p.opts[0] if p.opts[0].startswith("-") else f"argument {place}": [p.required, p.multiple, repr(p.default)]
            for place, p in enumerate(command.params)
        }
        for name, command in typer.main.get_command(metrics.cli._commands()).commands.items()
    }


def keys(value, path=""):
    """The path to each value of a JSON document, with its type."""
    if isinstance(value, dict | list) and path != ".notes":
        inner = value.items() if isinstance(value, dict) else enumerate(value)
        return [found for key, item in inner for found in keys(item, f"{path}.{key}")]
    return [f"{path}: {type(value).__name__}"]


def json_keys(command):
    return {line: keys(command.json(line, FILES)) for line in COMMANDS}
