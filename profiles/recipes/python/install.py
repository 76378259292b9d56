"""Fills /opt/server from a built-in server's requirements.txt, or with the requested package."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NoReturn

import locked
from find_program import link_program, link_script, normal
from report import REQUEST, SERVER, SOURCE, fail, say, try_again_with
from uv_runner import SETTINGS, Uv

IS_PACKAGE = "bin" in REQUEST
FROM_SOURCE = "source" in REQUEST
# With --bin FILE.py, only the folder's dependencies are installed.
IS_SCRIPT = FROM_SOURCE and REQUEST["bin"].endswith(".py")
MINOR = int(REQUEST["runtime"].split(".")[1]) if REQUEST["runtime"] else sys.version_info.minor
PYTHON = f"python3.{MINOR}" if REQUEST["runtime"] else sys.executable
COMPILER = r"(\bcc|gcc|g\+\+|c\+\+|make)"
MISSING = "(No such file|not found)"
LACKS_COMPILER = rf"Python\.h|{COMPILER}\W.*{MISSING}|{MISSING}.*{COMPILER}'"

uv = Uv(obeys_cutoffs=IS_PACKAGE)


def read_manifest() -> str:
    file = SOURCE / "pyproject.toml"
    return file.read_text(errors="replace") if file.is_file() else ""


def switch_python(specifier: str | None, is_known_to_fail: bool = False) -> None:
    """Starts again on the nearest Python that the specifier allows, unless this one suits it."""
    if not specifier or not REQUEST["may_switch"]:
        return
    lowest = re.fullmatch(r">=\s*3\.(\d+)", specifier)
    if lowest and int(lowest[1]) <= MINOR:
        return
    suitable = uv.pythons_for(specifier)
    others = [minor for minor in suitable if minor != MINOR]
    if others and (is_known_to_fail or MINOR not in suitable):
        try_again_with(f"3.{min(others, key=lambda minor: abs(minor - MINOR))}")


def own_package() -> Distribution | None:
    for package in distributions(path=[str(path) for path in SERVER.glob("lib/*/site-packages")]):
        if FROM_SOURCE:
            origin = json.loads(package.read_text("direct_url.json") or "{}")
            if origin.get("url", "").rstrip("/") == SOURCE.as_uri():
                return package
        elif normal(package.metadata["Name"]) == normal(REQUEST["name"]):
            return package
    return None


def check_own_python() -> None:
    """uv ignores an upper bound on Python, which the package's author may well have meant."""
    if package := own_package():
        switch_python(",".join(package.metadata.get_all("Requires-Python") or []))


def explain_failure(said: str) -> NoReturn:
    text = " ".join(said.split())
    if needed := re.search(r"(?:does not satisfy|requires) Python ?([<>=!~][\d.*<>=!~,]*\d)", text):
        switch_python(needed[1], is_known_to_fail=True)
        fail(f"it needs Python {needed[1]}, and got 3.{MINOR}; choose another with --python")
    if IS_PACKAGE and not FROM_SOURCE and REQUEST["may_switch"] and "Failed to build" in text:
        uv.pip("install", "--no-deps", "--", REQUEST["requirement"])
        check_own_python()
    if not REQUEST["has_compiler"] and re.search(LACKS_COMPILER, said):
        try_again_with("compiler")
    print(said[-4000:], file=sys.stderr)
    if "Failed to build" in text:
        fail("a build from source failed. If it needs a Debian package, add that with --apt")
    advice = "check its name and version"
    if "locked" in REQUEST:
        advice = "if it has changed, run 'mcp-box lock --update'"
    # A hint has the cause, such as a refused login, when there is one.
    cause = text.partition("hint: ")[2] or text.partition("error: ")[2] or text
    fail(f"uv could not install it; {advice}. uv said: {cause[:400]}")


def must(done: subprocess.CompletedProcess[str]) -> None:
    if done.returncode != 0:
        explain_failure(done.stderr)


def wanted() -> list[str]:
    """Returns the arguments that name all that was asked for."""
    Path("/tmp/wanted.txt").write_text(
        "\n".join(
            REQUEST["with"] + ([] if IS_SCRIPT else [REQUEST.get("requirement", str(SOURCE))])
        )
    )
    files = [Path("/tmp/wanted.txt")]
    if IS_SCRIPT:
        files.append(SOURCE / "requirements.txt")
        if re.search(r"(?m)^\[project\]", read_manifest()) or not files[-1].exists():
            files[-1] = SOURCE / ("pyproject.toml" if read_manifest() else "setup.py")
    return [str(file) for file in files]


def prepare_source() -> None:
    manifest = read_manifest()
    if found := re.search(r"""(?m)^requires-python\s*=\s*["'](.+?)["']""", manifest):
        switch_python(found[1])
    # Such a package may take its version from git, and .git is not copied.
    if re.search(r"(?m)^dynamic\s*=", manifest):
        git = ["git", "-C", str(SOURCE), "-c", "user.name=mcp-box", "-c", "user.email=mcp-box"]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "source"]):
            subprocess.run(git + words, capture_output=True)


def install_wanted() -> None:
    if "locked" not in REQUEST:
        must(uv.pip("install", *(f"--requirements={file}" for file in wanted())))
        return
    pinned = locked.to_requirements(REQUEST["locked"])
    must(uv.pip("install", "--no-deps", "--requirements=-", given=pinned))
    if FROM_SOURCE:
        if not IS_SCRIPT:
            must(uv.pip("install", "--no-deps", str(SOURCE)))
        # This fails if the folder has come to need something that the lock lacks.
        files = (f"--requirements={file}" for file in wanted())
        plan = uv.pip("install", "--dry-run", *files)
        must(plan)
        if re.search(r"(?m)^ \+ \S+==", plan.stderr):
            fail("its dependencies differ from the lock's; run 'mcp-box lock --update'")


def print_for_lock(package: Distribution | None) -> None:
    words = ["--generate-hashes", "--no-header", "--no-annotate", *wanted()]
    if package and FROM_SOURCE:
        words.append(f"--no-emit-package={package.metadata['Name']}")
    elif package:
        Path("/tmp/own.txt").write_text(f"{package.metadata['Name']}=={package.version}")
        words.append("--constraints=/tmp/own.txt")
    # A universal list also holds on teammates' processors, but some packages have none.
    done = uv.pip("compile", "--universal", *words)
    if done.returncode != 0:
        must(done := uv.pip("compile", *words))
    Path("/host/dependencies.json").write_text(json.dumps(locked.from_requirements(done.stdout)))


def compile_bytecode() -> None:
    """A server's root is read-only, so Python could never keep what it compiles."""
    folders = [path for path in (SERVER / "lib", SOURCE) if path.exists()]
    options = ["-qq", "-f", "-j0", "--invalidation-mode=unchecked-hash", "-x", "/tests?/"]
    # Some packages ship files that are not meant to compile, so the status doesn't count.
    subprocess.run([PYTHON, "-IS", "-m", "compileall", *options, *folders], stderr=subprocess.PIPE)


def install_package() -> None:
    if FROM_SOURCE:
        prepare_source()
    install_wanted()
    check_own_python()
    package = own_package()
    if REQUEST["resolve"]:
        print_for_lock(package)
    elif IS_SCRIPT:
        link_script(REQUEST["bin"])
    elif package:
        link_program(package, REQUEST["bin"])
    else:
        fail("its lock lacks the package itself; run 'mcp-box lock --update'")
    shutil.rmtree(SOURCE / ".git" if IS_SCRIPT else SOURCE, ignore_errors=True)
    say(f"version {package.version if package else ''}")


def main() -> None:
    must(uv.run("venv", "--allow-existing", "--no-project", f"--python={PYTHON}", SERVER))
    if IS_PACKAGE:
        install_package()
    elif os.path.exists("requirements.txt"):
        must(uv.pip("install", "--require-hashes", "--requirements=/host/recipe/requirements.txt"))
    SETTINGS.unlink(missing_ok=True)
    if not REQUEST["resolve"]:
        compile_bytecode()


if __name__ == "__main__":
    main()
