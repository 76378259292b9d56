"""scripts/setup does no harm. It runs in a container, with the real apt and made-up packages."""

import hashlib
import shutil
import subprocess

import pytest
from harness import ROOT, base_image

# The packages that setup may ask for, and that need no programs or relations here.
WANTED = """
    acl apparmor ca-certificates catatonit catch2 clang clang-format clang-tidy cmake dpkg-dev file
    fish fonts-dejavu-core fuse-overlayfs g++ git jq libclang-rt-14-dev libcli11-dev libfmt-dev libre2-dev
    golang-go iproute2 postgresql libc-ares-dev libdtl-dev libhowardhinnant-date-dev libutf8proc-dev
    libsimdjson-dev libsqlite3-dev libssl-dev libuv1-dev libyaml-dev libzstd-dev man-db ninja-build
    nix-bin nlohmann-json3-dev pkg-config procps python3-venv shellcheck slirp4netns socat time uidmap
    libboost-dev zlib1g-dev zsh
""".split()  # noqa: SIM905

# The relations are those of the real packages of Debian and of Docker.
PACKAGES = {
    **{name: ("", []) for name in WANTED},
    "busybox": ("", ["bin/busybox"]),
    "busybox-static": ("Conflicts: busybox\nReplaces: busybox\n", ["bin/busybox"]),
    "chromium": ("", ["bin/chromium"]),
    "clang": ("", ["bin/clang"]),
    "containerd.io": ("Provides: runc\nConflicts: runc\nReplaces: runc\n", ["bin/runc"]),
    "docker-ce": ("Depends: containerd.io\nConflicts: docker.io\n", []),
    "docker-registry": ("", ["bin/docker-registry"]),
    "docker.io": ("Depends: runc\n", []),
    "g++-aarch64-linux-gnu": ("", ["bin/aarch64-linux-gnu-g++"]),
    "g++-x86-64-linux-gnu": ("", ["bin/x86_64-linux-gnu-g++"]),
    "gcc-multilib": ("Conflicts: g++-aarch64-linux-gnu, g++-x86-64-linux-gnu\n", []),
    "nodejs": ("", ["bin/node"]),
    "npm": ("Depends: nodejs\n", ["bin/npm"]),
    "podman": ("Depends: runc\n", []),
    "rsyslog": ("Provides: system-log-daemon\nConflicts: system-log-daemon\n", ["sbin/rsyslogd"]),
    "runc": ("", ["sbin/runc"]),
    "syslog-ng": ("Provides: system-log-daemon\nConflicts: system-log-daemon\n", []),
}

PRELUDE = """
    rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*
    echo 'deb [trusted=yes] copy:/packages ./' >/etc/apt/sources.list
    apt-get update -qq
    install_packages() { apt-get install -y -qq "$@" >/dev/null; }
    put_on_path() { for name; do printf '#!/bin/sh\\n' >/usr/local/bin/$name; done; chmod +x /usr/local/bin/*; }
    installed() { dpkg-query -W -f '${db:Status-Status} ${Package}\\n' | sed -n 's/^installed //p'; }
    cd /source
"""

# The container has no Python, so a set-up that has installed its packages ends at this step.
AFTER_THE_PACKAGES = "installing the Python SDK"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    for name, (relations, programs) in PACKAGES.items():
        tree = tmp_path_factory.mktemp("tree")
        (tree / "DEBIAN").mkdir()
        (tree / "DEBIAN").chmod(0o755)
        (tree / "DEBIAN/control").write_text(
            f"Package: {name}\nVersion: 99\nArchitecture: all\nMaintainer: Nobody\n"
            f"Description: made up\n{relations}"
        )
        for program in (tree / "usr" / path for path in programs):
            program.parent.mkdir(parents=True)
            program.write_text("#!/bin/sh\necho 14\n")
            program.chmod(0o755)
        build = ["dpkg-deb", "--root-owner-group", "-Znone", "--build", tree, folder]
        subprocess.run(build, check=True, capture_output=True)
    index = subprocess.run(["dpkg-scanpackages", "."], cwd=folder, check=True, capture_output=True)
    (folder / "Packages").write_bytes(index.stdout)
    folder.chmod(0o755)
    return folder


@pytest.fixture
def machine(packages):
    """Runs a script on a fresh Debian with no network, and returns its stdout and stderr."""

    def run(script):
        mounts = {
            ROOT / "scripts": "/source/scripts",
            packages: "/packages",
            shutil.which("docker"): "/opt/docker",
        }
        volumes = [f"--volume={source}:{target}:ro" for source, target in mounts.items()]
        command = ["docker", "run", "--rm", "--network=none", *volumes, base_image()]
        done = subprocess.run(
            [*command, "bash", "-ec", PRELUDE + script], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines(), done.stderr

    return run


def test_docker_ce_and_debians_busybox_stay_installed(machine):
    installed, said = machine("""
        install_packages docker-ce busybox
        scripts/setup --dev || installed
    """)
    assert AFTER_THE_PACKAGES in said
    assert {"docker-ce", "containerd.io", "busybox", "podman", "chromium"} <= set(installed)


def test_programs_on_path_are_used_and_a_browser_stub_is_not(machine):
    lines, said = machine("""
        put_on_path node npm cmake nix runc rsyslogd chromium-browser
        printf '#!/bin/sh\\nexit 1\\n' >/usr/local/bin/chromium && chmod +x /usr/local/bin/chromium
        install_packages containerd.io
        scripts/setup --dev || installed
        readlink build/tools/chromium || true
    """)
    assert AFTER_THE_PACKAGES in said
    assert not {"nodejs", "npm", "cmake", "nix-bin", "runc", "rsyslog", "chromium"} & set(lines)
    assert lines[-1] == "/usr/local/bin/chromium-browser"


@pytest.mark.parametrize(("kept", "option"), [("syslog-ng", "--dev"), ("docker-ce", "")])
def test_setup_stops_and_names_a_package_that_apt_would_remove(machine, kept, option):
    installed, said = machine(f"install_packages {kept}; scripts/setup {option} || installed")
    assert kept in installed
    assert f"apt would remove {kept}" in said


def test_the_other_inits_compiler_is_installed_unless_it_conflicts(machine):
    installed, _ = machine("scripts/setup --dev || installed")
    assert any(name.endswith("-linux-gnu") for name in installed)
    installed, said = machine("install_packages gcc-multilib; scripts/setup --dev || installed")
    assert "gcc-multilib" in installed
    assert "this build will have no init for" in said
    assert AFTER_THE_PACKAGES in said


# These stand in for a Mac's programs. Homebrew has only fmt, and git makes an empty clone.
MAC = """
    stand_in() { printf '#!/bin/sh\\n%s\\n' "$2" >/usr/local/bin/$1; chmod +x /usr/local/bin/$1; }
    stand_in uname 'echo Darwin'
    stand_in xcode-select true
    stand_in shasum sha256sum
    stand_in git 'mkdir -p build/dtl'
    stand_in brew 'case $1 in list) [ $4 = fmt ] ;; *) echo "$*" >>/calls ;; esac'
"""


def test_on_a_mac_homebrew_installs_what_is_missing_and_dtl_is_checked(machine):
    calls, said = machine(MAC + "put_on_path cmake; scripts/setup || cat /calls")
    assert calls[0] == "install --quiet --formula ninja pkgconf zig"
    assert {"libuv", "re2"} <= set(calls[1].split())
    assert "fmt" not in calls[1].split()
    assert "build/dtl does not hold dtl 1.21" in said


def test_on_a_mac_setup_leaves_the_choice_of_an_engine_to_the_user(machine):
    script = ". scripts/lib/packages.sh; . scripts/lib/engine.sh; (ensure_engine) || ls /"
    files, said = machine(MAC + script)
    assert "install Docker Desktop, OrbStack, Colima or Podman" in said
    assert "calls" not in files


def test_the_homebrew_formula_has_the_checksums_of_the_tarballs(tmp_path):
    command = [ROOT / "scripts/homebrew-formula", "https://example.test/a/b", "1.2.3", tmp_path]
    wanted = []
    for processor in ["arm64", "x86_64"]:
        assert subprocess.run(command, capture_output=True).returncode != 0
        name = f"mcp-box-1.2.3-macos-{processor}.tar.gz"
        (tmp_path / name).write_text(processor)
        digest = hashlib.sha256(processor.encode()).hexdigest()
        wanted.append(f'/a/b/releases/download/v1.2.3/{name}"\n    sha256 "{digest}"')
    formula = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert all(lines in formula for lines in wanted)


@pytest.mark.parametrize("users_own", [True, False])
def test_only_a_service_that_setup_installed_is_disabled(machine, users_own):
    calls, said = machine(f"""
        mkdir -p /run/systemd/system
        printf '#!/bin/sh\\necho "$*" >>/calls\\n' >/usr/local/bin/systemctl
        put_on_path {"rsyslogd docker-registry" if users_own else ""}
        {"install -D /dev/null /usr/lib/postgresql/15/bin/initdb" if users_own else ""}
        touch /calls
        scripts/setup --dev || cat /calls
    """)
    assert AFTER_THE_PACKAGES in said
    services = [] if users_own else ["rsyslog", "postgresql"]
    assert calls == [f"disable --quiet --now {service}" for service in services]


def test_a_stopped_engine_of_the_users_own_is_not_replaced(machine):
    installed, said = machine("""
        ln -s /opt/docker /usr/local/bin/docker
        docker context create desktop --docker host=unix:///tmp/desktop.sock
        docker context use desktop
        scripts/setup || installed
    """)
    assert "docker.io" not in installed
    assert "your Docker at unix:///tmp/desktop.sock can't be used" in said


def test_the_users_settings_are_written_only_if_there_are_none(machine):
    lines, _ = machine("""
        . scripts/lib/packages.sh; . scripts/lib/engine.sh
        base=example
        mkdir -p /own/mcp-box /linked/mcp-box
        echo 'engine: podman' >/own/mcp-box/config.yaml
        ln -s /not/mounted/yet /linked/mcp-box/config.yaml
        for XDG_CONFIG_HOME in /own /linked /none; do write_build_settings; done
        cat /own/mcp-box/config.yaml; readlink /linked/mcp-box/config.yaml; grep base /none/mcp-box/config.yaml
    """)
    assert lines == ["engine: podman", "/not/mounted/yet", "  base: example"]
