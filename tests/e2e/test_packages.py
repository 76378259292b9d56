"""What `cmake --install` and CPack give."""

import os
import subprocess

import pytest
from harness import ROOT, base_image, docker
from sdk import drive

pytestmark = pytest.mark.loads_the_disk


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", ROOT / "build", "--prefix", folder)
    return folder


def on_bare_debian(packages, script):
    mount = ["--network=none", "--volume", f"{packages}:/packages:ro"]
    return docker("run", "--rm", *mount, base_image(), "sh", "-ec", script)


def test_each_package_runs_on_a_bare_debian_and_does_the_main_job(box):
    packages = box.folder / "packages"
    output("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", packages)
    for install in (
        "tar xf /packages/*.tar.gz -C /usr/local --strip-components 1",
        "dpkg -i /packages/*.deb",
    ):
        script = f"ldconfig -p | grep simdjson && exit 1; {install}; mcp-box config shell"
        assert '"mcpServers"' in on_bare_debian(packages, script)

    output("tar", "xf", *packages.glob("*.tar.gz"), "-C", box.folder)
    output("dpkg-deb", "--extract", *packages.glob("*.deb"), box.folder / "deb")
    programs = [*box.folder.glob("mcp-box-*/bin/mcp-box"), box.folder / "deb/usr/bin/mcp-box"]
    for box.binary in programs:
        assert f"{box.binary.parent}/../lib/mcp-box/libsimdjson" in output("ldd", box.binary)
        entry = box.entry("shell", "--allow-tool", "run_command")
        steps = [["call", "run_command", {"command": "echo hi"}], ["call", "other", {}]]
        ran, denied = drive("python", "legacy", entry, steps)
        assert (ran["structuredContent"]["stdout"], denied["error"]["code"]) == ("hi\n", -32602)
    assert box.cli("logs").stdout.count("DENIED") == 2


def test_the_man_page_has_every_command_and_the_completions_complete(prefix):
    env = {**os.environ, "MANWIDTH": "200", "LC_ALL": "C"}
    page = subprocess.run(
        ["man", "--warnings", "-l", prefix / "share/man/man1/mcp-box.1"],
        capture_output=True,
        text=True,
        env=env,
    )
    assert page.stderr == ""
    assert all(f"mcp-box {name} " in page.stdout for name in ("run", "wrap", "serve", "doctor"))
    assert output(prefix / "bin/mcp-box", "--version").startswith("mcp-box ")

    for line, wanted in [
        ("wr", "wrap"),
        ("run sq", "sqlite"),
        ("run shell --dry", "--dry-run"),
        ("wrap --client ze", "zed"),
    ]:
        words = ["mcp-box", *line.split()]
        bash = f""". {prefix}/share/bash-completion/completions/mcp-box
            COMP_WORDS=({" ".join(words)}) COMP_CWORD={len(words) - 1}
            _mcp_box mcp-box {words[-1]} {words[-2]}; echo "${{COMPREPLY[@]}}" """
        assert output("bash", "-c", bash).split() == [wanted]
        fish = f"source {prefix}/share/fish/vendor_completions.d/mcp-box.fish; complete -C 'mcp-box {line}'"
        assert output("fish", "--no-config", "-c", fish).split()[0] == wanted
        # zsh completes only in its line editor, which needs a terminal.
        zsh = f"""zmodload zsh/zpty; zpty shell zsh -fi
            zpty -w shell 'fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -uD; mcp-box() {{ echo "<${{@[-1]}}>" }}'
            zpty -w shell $'mcp-box {line}\\t'; zpty -w shell exit; zpty -r shell"""
        assert f"<{wanted}>" in output("zsh", "-c", zsh, timeout=60)
