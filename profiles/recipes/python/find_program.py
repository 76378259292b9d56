"""Links /opt/server/start to an installed package's program, found by its metadata."""

import re
import sys
from importlib.metadata import distribution
from pathlib import Path

SERVER = Path("/opt/server")


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def main(requirement: str, wanted: str) -> None:
    name = re.split(r"[\[=]", requirement)[0]
    package = distribution(name)
    paths = (Path(file.locate()).resolve() for file in package.files or [])
    programs = sorted(path.name for path in paths if path.parent == SERVER / "bin")
    if wanted:
        chosen = [program for program in programs if program == wanted]
    else:
        chosen = [program for program in programs if normal(program) == normal(name)] or programs
    if not programs:
        sys.exit("install: it has no program to run; is it a library?")
    if len(chosen) != 1:
        sys.exit(f"install: choose one of its programs with --bin: {', '.join(programs)}")
    (SERVER / "start").symlink_to(SERVER / "bin" / chosen[0])
    (SERVER / "version").write_text(package.version)


if __name__ == "__main__":
    main(*sys.argv[1:])
