"""``ap-explorer app``."""

import os
import runpy
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import InputError
from ..core.limits import FILE_SETTING, Limits
from ..exploring.own_files import OwnFiles


def own_files(files: Sequence[Path], truth: Path | None, images: Path | None, qrels: Path | None) -> OwnFiles:
    """Return the files that the app opens with, by their whole paths. They must exist and go together."""
    if not files:
        raise InputError("Give the detections or the run too, as in: ap-explorer app predictions.json --truth labels")
    if qrels and (truth or images):
        raise InputError("--qrels is for runs, and --truth and --images are for detections. Give one kind.")
    if images and not truth:
        raise InputError("--images needs the ground truth too. Give it with --truth.")
    for path in (*files, qrels, truth):
        if path is None:
            continue
        if truth and not path.exists():
            raise InputError(f"{path} is not a file or a folder. Check the path.")
        if not truth and not path.is_file():  # only detections and their ground truth can be folders
            raise InputError(f"{path} is not a file. Check the path.")
    if images and not images.is_dir():
        raise InputError(f"{images} is not a folder of images. Check the path.")
    return OwnFiles(
        files=[_whole(path) for path in files], truth=_whole(truth), images=_whole(images), qrels=_whole(qrels)
    )


def _whole(path: Path | None) -> str:
    return os.path.abspath(path) if path else ""


def app(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Scores, detections or runs to open. Everyone who can reach the app sees them."),
    ] = None,
    truth: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The detections' ground truth: a file, a folder or data.yaml.")
    ] = None,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="The detections' images.")] = None,
    qrels: Annotated[Path | None, typer.Option(metavar="FILE", help="The runs' judgments.")] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(metavar="N", help="The port. By default, the first free one from 8501.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Start the app."""
    limits = Limits.of_app()  # a bad setting stops the start, not the first visitor
    if files or truth or images or qrels:
        os.environ[FILE_SETTING] = own_files(files or [], truth, images, qrels).as_setting()
    package = Path(__file__).resolve().parent.parent
    script = package / "_app" / "streamlit_app.py"  # where a wheel has it
    if not script.exists():
        script = package.parent / "streamlit_app.py"
    if __package__ != "metrics.cli":  # the app imports metrics by that name, which a project's own has here
        sys.path.insert(0, str(package.parent))
    options = [f"--server.address={host}", f"--server.maxUploadSize={limits.upload_mb}"]
    if port is not None:
        options.append(f"--server.port={port}")
    if host in ("0.0.0.0", "::"):
        # Streamlit's own greeting would ask an outside service for the machine's public address.
        options.append("--logger.hideWelcomeMessage=true")
        print(f"AP Explorer is starting on every address, at port {port or '8501 or the next free one'}.", flush=True)
    if no_browser:
        options.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(script), *options]
    runpy.run_module("streamlit", run_name="__main__")  # as python -m streamlit does, but in this process


def serve(port: str) -> None:
    """Run the app for ``explore``, on the data that comes on standard input.

    Standard input closes when the caller ends, however it ends, and then so does this process.
    """

    def watch() -> None:
        sys.stdin.buffer.read()
        os._exit(0)

    from ..exploring.handing import receive

    receive(sys.stdin.buffer)
    threading.Thread(target=watch, daemon=True).start()
    app(port=int(port), no_browser=True)
