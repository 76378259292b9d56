"""A user with package settings and mirrors of their own. conftest.py offers these fixtures."""

import re
from contextlib import ExitStack

import pytest
import yaml
from harness import ROOT, docker
from mirror import PASSWORD, Mirror
from web import make_certificate, serving


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def home(box):
    """The box's user has no package settings yet, and a project folder beside the home."""
    theirs = ("npm_config_", "pip_", "uv_")
    box.env = {key: value for key, value in box.env.items() if not key.lower().startswith(theirs)}
    home = box.folder / "home"
    box.env.update(HOME=str(home), XDG_CONFIG_HOME=str(home / ".config"))
    box.env.pop("XDG_DATA_HOME")
    write(box.folder / "project/package.json", "{}")
    return home


@pytest.fixture
def mirrors(box, home):
    """A private mirror, and the user's usual one, which stands in for the public registry."""
    certificate = make_certificate(box.folder, "DNS:localhost", marked_as_ca=False)
    settings = yaml.safe_load((ROOT / "build/settings/mcp-box/config.yaml").read_text())
    build = {**(settings["build"] or {}), "network": "host", "ca-cert": str(certificate[0])}
    write(home / ".config/mcp-box/config.yaml", yaml.safe_dump({"build": build}))
    private, public = Mirror("private"), Mirror("public")
    npmrc = ""
    with ExitStack() as stack:
        for mirror in (private, public):
            mirror.address = f"localhost:{stack.enter_context(serving(mirror.answer, certificate))}"
            npmrc += f"//{mirror.address}/:_authToken={PASSWORD}\n"
        write(home / ".npmrc", f"{npmrc}registry=https://{public.address}/\n")
        write(home / ".pip/pip.conf", f"[global]\nindex-url = {index_of(public)}\n")
        yield private, public
    remove_images(box.name)


def remove_images(part_of_name):
    for image in docker("images", "--format", "{{.Repository}}:{{.Tag}}").split():
        if part_of_name in image:
            docker("rmi", "--force", image)


def index_of(mirror):
    return f"https://me:{PASSWORD}@{mirror.address}/simple"


def said_by(box, server, variables=None, **options):
    return box.cli(*box.argv(server), env=box.env | (variables or {}), **options).stderr


def image_of(box, server, variables=None, flags=(), **options):
    command = box.cli(
        "run", server, *flags, "--dry-run", env=box.env | (variables or {}), **options
    )
    return re.search(r"localhost/mcp-box/\S+", command.stdout)[0]
