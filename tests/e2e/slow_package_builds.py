"""Builds that install a compiler, or do without the runtimes' images. They run only when named."""

import json
import shutil

import pytest
from harness import base_image
from package_user import remove_images, write

pytestmark = pytest.mark.loads_the_disk

ADDON = """#include <node_api.h>
NAPI_MODULE_INIT() { napi_value v; napi_create_int32(env, 42, &v); return v; }
"""
EXTENSION = """#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "native"};
PyMODINIT_FUNC PyInit_native(void) { return PyModule_Create(&module); }
"""
PYPROJECT = """
[build-system]
requires = ["setuptools", "setuptools-scm"]
build-backend = "setuptools.build_meta"
[project]
name = "tool"
dynamic = ["version"]
requires-python = ">=3.14"
scripts = {tool = "tool:main"}
[tool.setuptools]
ext-modules = [{name = "native", sources = ["native.c"]}]
[tool.setuptools_scm]
"""
ENGINE_WITHOUT_RUNTIMES = """#!/bin/sh
case "$*" in
  pull*) exit 1 ;;
  "image inspect localhost/mcp-box-runtime/"* | "image inspect "*/node:* | "image inspect "*/uv:*)
    set -- image inspect localhost/no-such-image ;;
esac
exec DOCKER "$@"
"""


@pytest.fixture
def folder(box):
    yield box.folder / box.name
    remove_images(box.name)


def built_and_run(box, server, script, *flags):
    said = box.cli("build", server, *flags).stderr
    return said, box.cli("run", server, *flags, "--", "bash", "-c", script).stdout


def test_a_native_addon_gets_a_compiler_that_the_server_does_not(box, folder):
    write(folder / "package.json", json.dumps({"bin": "a.js", "dependencies": {"b": "file:b"}}))
    write(folder / "a.js", "console.log(require('b/build/Release/b.node'))")
    write(folder / "b/package.json", '{"name": "b", "version": "1.0.0"}')
    write(folder / "b/binding.gyp", '{"targets": [{"target_name": "b", "sources": ["b.c"]}]}')
    write(folder / "b/b.c", ADDON)
    said, printed = built_and_run(box, f"npx://{folder}", "/opt/server/start; ! command -v g++")
    assert "trying again with a compiler" in said and printed == "42\n"


def test_an_extension_gets_a_compiler_its_python_and_a_version_without_git(box, folder):
    write(folder / "pyproject.toml", PYPROJECT)
    write(folder / "native.c", EXTENSION)
    write(folder / "src/tool/__init__.py", "import native, sys\ndef main(): print(sys.version)")
    said, printed = built_and_run(box, f"uvx://{folder}", "tool; ! command -v g++")
    assert "trying again with a compiler" in said and printed.startswith("3.14.")


@pytest.fixture
def no_runtimes(box):
    engine = box.folder / "engine/docker"
    write(engine, ENGINE_WITHOUT_RUNTIMES.replace("DOCKER", shutil.which("docker")))
    engine.chmod(0o755)
    return ["--engine", engine, "--base", base_image()]


def test_a_base_of_ones_own_falls_back_on_debians_node(box, folder, no_runtimes):
    write(folder / "package.json", json.dumps({"bin": "a.js", "engines": {"node": ">=18"}}))
    write(folder / "a.js", "console.log(process.version)")
    said, printed = built_and_run(box, f"npx://{folder}", "/opt/server/start", *no_runtimes)
    assert "Debian's older one" in said and printed.startswith("v20.")
    said = box.cli("build", f"npx://{folder}", "--node", "24", *no_runtimes, status=125).stderr
    assert "node:24-slim could not be pulled" in said


def test_uv_comes_from_the_index_if_its_image_cannot_be_had(box, folder, no_runtimes):
    write(folder / "requirements.txt", "six")
    write(folder / "a.py", "import six; print(six.PY3)")
    flags = ["--bin", "a.py", *no_runtimes]
    said, printed = built_and_run(box, f"uvx://{folder}", "/opt/server/start", *flags)
    assert "taking uv from your package index" in said and printed == "True\n"
