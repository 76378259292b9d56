"""Makes /opt/server/start run the installed package's program, found by its metadata."""

from __future__ import annotations

import re
import shlex
from importlib.metadata import Distribution
from pathlib import Path

from report import SERVER, SOURCE, fail

START = SERVER / "start"


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def start_python(*arguments: str) -> None:
    # Python finds its environment by the path that it is started under, so a link would lose it.
    START.write_text(f'#!/bin/sh\nexec {SERVER}/bin/python3 {shlex.join(arguments)} "$@"\n')
    START.chmod(0o755)


def link_script(script: str) -> None:
    if not (SOURCE / script).is_file():
        fail(f"it has no file {script}; name another with --bin")
    start_python(str(SOURCE / script))


def link_program(package: Distribution, wanted: str) -> None:
    name = package.metadata["Name"]
    paths = (Path(str(file.locate())) for file in package.files or [] if "bin" in file.parts)
    programs = sorted(path.name for path in paths if path.parent.resolve() == SERVER / "bin")
    # As with uvx, the program may also be a dependency's.
    named = wanted or normal(name)
    chosen = [
        path.name for path in (SERVER / "bin").iterdir() if normal(path.name) == normal(named)
    ]
    chosen = [named] if named in chosen else chosen or ([] if wanted else programs)
    if not chosen and not programs:
        fail("it has no program to run; is it a library?")
    if len(chosen) != 1:
        fail(f"choose one of its programs with --bin: {', '.join(programs)}")
    if re.fullmatch(r"python[\d.]*", chosen[0]):
        start_python()
    else:
        START.symlink_to(SERVER / "bin" / chosen[0])
