"""Building from packages, registries, Nix and digests."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from harness import ROOT, docker, request, wait_until
from mirror import PASSWORD, Mirror
from web import make_certificate, serving

pytestmark = pytest.mark.loads_the_disk
either_scheme = pytest.mark.parametrize("scheme", ["npx", "uvx"])


def images_of(box):
    listed = docker("images", "--format", "{{.Repository}}:{{.Tag}}").split()
    return [image for image in listed if box.name in image]


@pytest.fixture
def mirror(box):
    """The box's user has this mirror set up. Packages are to be named as the box is.

    Its certificate is marked as a CA's, which uv refuses unless the install relays for it.
    """
    certificate = make_certificate(box.folder, "DNS:localhost")
    mirror = Mirror()
    with serving(mirror.answer, certificate) as port:
        mirror.address = f"localhost:{port}"
        npmrc = f"\ufeffregistry=https://{mirror.address}/\r\n; mine\r\n//{mirror.address}/:_authToken=${{TOKEN}}\r\n"
        (box.folder / "npmrc").write_text(npmrc)
        (box.folder / "pip.conf").write_text(
            f"[global]\nindex-url =\n  https://me:{PASSWORD}@{mirror.address}/simple\n"
        )
        box.env.update(
            NPM_CONFIG_USERCONFIG=str(box.folder / "npmrc"),
            PIP_CONFIG_FILE=str(box.folder / "pip.conf"),
            TOKEN=PASSWORD,
        )
        box.use_settings("")
        settings = box.folder / "settings/mcp-box/config.yaml"
        base = re.findall(r"  base: .*\n", settings.read_text())
        settings.write_text(
            f"build:\n{''.join(base)}  network: host\n  ca-cert: {certificate[0]}\n"
        )
        yield mirror
        mirror.open.set()
    for image in images_of(box):
        docker("rmi", "--force", image)


@either_scheme
def test_a_package_comes_from_the_users_mirror_and_keeps_no_password(box, mirror, scheme):
    mirror.publish(scheme, box.name, ["one", "two"])
    server = f"{scheme}://{box.name}"
    assert "--bin: one, two" in box.cli("build", server, status=125).stderr
    assert "two" in box.cli(*box.argv(server, "--bin", "two")).stderr.splitlines()
    assert box.records("launch")[0]["package_version"].startswith("1.0")

    mirror.asked.clear()
    assert "two" in box.cli(*box.argv(server, "--bin", "two")).stderr.splitlines()
    assert mirror.asked == []
    (image,) = images_of(box)
    layers_and_history = f"docker save {image} | grep -ac {PASSWORD}"
    assert subprocess.run(layers_and_history, shell=True, capture_output=True).stdout == b"0\n"


@either_scheme
def test_a_package_that_cannot_be_had_says_why(box, mirror, scheme):
    server = f"{scheme}://{box.name}"
    assert "check its name" in box.start(server).ask(request(0, "initialize"))["error"]["message"]


def test_a_build_outlives_an_impatient_client_and_is_shared(box, mirror):
    mirror.publish("uvx", box.name, ["one"])
    mirror.open.clear()
    server = f"uvx://{box.name}"
    first = box.start(server)
    first.send(request(0, "initialize"))
    wait_until(lambda: mirror.asked, 200)
    first.process.terminate()
    assert "image was being made" in first.receive()["error"]["message"]
    first.close()
    assert "this start will be slow" in first.stderr()

    second = box.start(server)
    wait_until(lambda: "another mcp-box is making" in second.stderr())
    os.killpg(second.process.pid, signal.SIGKILL)
    third = box.start(server)
    mirror.open.set()
    assert third.process.wait(200) == 0 and "one" in third.stderr().splitlines()
    assert mirror.asked.count(f"/simple/{box.name}/") == 1


@pytest.fixture
def flake(box, busybox):
    """Offers the busybox image under the box's name, and a program that streams it."""
    folder = box.folder / "flake"
    folder.mkdir()
    shutil.copy(shutil.which("busybox"), folder)
    image = docker("image", "inspect", "-f", "{{.Id}}", busybox.removeprefix("docker://")).strip()
    docker("save", "-o", folder / "image.tar", image)
    text = (ROOT / "fixtures/flake.nix").read_text().replace("NAME", box.name)
    (folder / "flake.nix").write_text(text.replace("SYSTEM", f"{os.uname().machine}-linux"))
    box.env.update(
        {f"NIX_{part}_DIR": str(box.folder / "nix" / part) for part in ("STORE", "STATE", "LOG")}
    )
    box.env["NIX_CONFIG"] = (
        "build-users-group =\nsubstituters =\nsandbox = false\nflake-registry = /no/such"
    )
    box.env["XDG_CACHE_HOME"] = str(box.folder / "cache")
    yield f"path:{folder}"
    for image in images_of(box):
        docker("rmi", image)


def runs_busybox(box, server, *flags, **options):
    # With no request open, a container that is slow to start would be ended before it has run.
    done = box.cli(*box.argv(server, *flags), input=json.dumps(request(0, "ping")), **options)
    return "default" in done.stderr.splitlines()


@pytest.mark.parametrize("attribute", ["", "#streamed"])
def test_a_flake_gives_an_archive_or_a_program_that_streams_one(box, flake, attribute):
    box.cli("build", f"npx://{box.name}", "--nix", flake + attribute)
    assert runs_busybox(box, f"npx://{box.name}")
    assert "can't build" in box.cli("build", "npx://absent", "--nix", flake, status=125).stderr


def test_a_built_in_servers_image_stands_for_nothing_else(box, flake, make_image):
    recipe = "FROM scratch\nCOPY busybox /\nLABEL mcp-box.built-in=shell\n"
    image = make_image("nix-shell", recipe, shutil.which("busybox")).removeprefix("docker://")
    docker("save", "-o", box.folder / "flake/shell.tar", image)

    other = box.cli("build", f"npx://{box.name}", "--nix", flake + "#shell", status=125)
    assert f"is the built-in server shell, not npx://{box.name}" in other.stderr
    assert not images_of(box)
    extended = box.cli("build", "shell", "--apt", box.name, "--nix", flake, status=125)
    assert "can't take --apt" in extended.stderr


def test_our_flake_parses():
    files = [ROOT / "flake.nix", *ROOT.glob("nix/*.nix")]
    parse = ["nix-instantiate", "--store", "dummy://", "--parse", *files]
    subprocess.run(parse, check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("system", ["x86_64-linux", "aarch64-linux"])
def test_our_flake_lists_a_wheel_for_each_locked_package(system):
    locked = (ROOT / "profiles/servers/fetch/requirements.txt").read_text()
    wheels = (ROOT / f"nix/fetch-wheels/{system}.sha256").read_text().splitlines()
    fix = "run scripts/list-nix-wheels"
    assert len(wheels) == locked.count("=="), fix
    assert all(f"--hash=sha256:{wheel.split()[0]}" in locked for wheel in wheels), fix


def test_a_team_builds_once_and_pins_the_image(box, flake, registry):
    server = f"npx://{box.name}"
    box.use_settings(f"  nix: {flake}\nregistry: {registry}\n")
    digest = re.search(r"digest: (sha256:\w+)", box.cli("build", server, "--push").stderr)[1]
    docker("rmi", *images_of(box))

    box.use_settings("")
    assert runs_busybox(box, server, "--registry", registry, "--digest", digest)
    image_id = box.records("launch")[0]["image"]
    assert runs_busybox(box, server, "--digest", image_id)
    assert runs_busybox(box, f"docker://{registry}/npx-{box.name}@{digest}")

    other = "sha256:" + "0" * 64
    assert f"not the {other}" in box.cli(*box.argv(server, "--digest", other), status=125).stderr
    box.cli(*box.argv(f"docker://{registry}/npx-{box.name}@{other}"), status=125)
    assert len(box.records("launch")) == 3
