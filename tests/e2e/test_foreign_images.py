"""--workdir, --writable and --user image, secrets in arguments, and the time zone."""

import json
import shutil

import pytest
from harness import docker, request, ways


@pytest.fixture(scope="session")
def image(make_image):
    """Its program is in its user's closed home, and it writes in its working folder."""
    script = (
        "mkdir -p /etc /home/app /app/closed && echo app:x:4321:4321::/home/app:/sh >/etc/passwd && "
        "cp /busybox /home/app/busybox && echo seed >/app/closed/state && ln -s closed/state /app/link && "
        "chmod 500 /app/closed && chown -R 4321 /home/app && chmod 700 /home/app"
    )
    steps = json.dumps(["/busybox", "sh", "-c", script])
    recipe = f"FROM scratch\nCOPY busybox /\nRUN {steps}\nUSER app\nWORKDIR /app\n"
    return make_image(
        "foreign", recipe + 'ENTRYPOINT ["/home/app/busybox"]\n', shutil.which("busybox")
    )


def shell_in(box, image, script, *flags, **options):
    return box.cli(
        *box.argv(image, *flags, "--exec", "--", "/busybox", "sh", "-c", script), **options
    )


def error_of_start(box, image, *words, **options):
    wire = box.spawn(*box.argv(image, *words), **options)
    return wire.ask(request(1, "tools/list"))["error"]["message"]


def test_a_program_in_the_images_home_runs_as_its_user(box, image, ordinary_user):
    options, _, _ = ordinary_user
    assert "--user image" in error_of_start(box, image, "--", "true", **options)
    script = "/home/app/busybox id -u; echo $HOME; echo x >/tmp/a; echo x >$HOME/a"
    done = shell_in(box, image, script, "--user", "image", "--writable", "/home/app", **options)
    assert done.stdout.split() == ["4321", "/home/app"]
    assert box.records("launch")[-1]["user"] == "app"


def test_the_images_user_leaves_no_setuid_file_in_a_folder_of_ours(box, image):
    box.workspace.mkdir()
    box.workspace.chmod(0o777)
    flags = ["--user", "image", "-w", box.workspace]
    shell_in(box, image, "cd /workspace; echo >a; chmod 4755 a", *flags, status=1)
    assert (box.workspace / "a").stat().st_mode & 0o6000 == 0
    refused = shell_in(box, image, "true", *flags, "--transport", "attach", status=125)
    assert "needs the init" in refused.stderr


def test_a_writable_folder_is_a_scratch_copy(box, image, ordinary_user):
    options, _, _ = ordinary_user
    failing = ["--user", "image", "--", "touch", "log"]
    assert "add --writable . " in error_of_start(box, image, *failing, **options)
    flags = ["--writable", ".", "--writable", "/var/new"]
    for _ in range(2):
        done = shell_in(
            box, image, "echo more >>link && echo >/var/new/a && cat link", *flags, **options
        )
        assert done.stdout == "seed\nmore\n"
    done = shell_in(box, image, "true", "--writable", "/busybox", status=125, **options)
    assert "name a folder of the image" in done.stderr
    assert not box.leftovers()


@ways("podman")
def test_podman_gives_a_scratch_copy_too(box):
    flags = ["--writable", "/etc/ssl", "--writable", "/missing"]
    box.bash("ls /etc/ssl/certs/ca-certificates.crt && touch /etc/ssl/a /missing/a", *flags)


def test_the_images_files_are_never_copied_into_a_mount(box, image):
    box.workspace.mkdir()
    shell_in(box, image, "true", "--writable", "/app", "--mount", f"{box.workspace}:/app/closed:rw")
    assert not list(box.workspace.iterdir())


def test_no_link_or_home_of_an_image_leads_past_the_workspaces_protection(box, make_image):
    steps = [
        "/busybox",
        "sh",
        "-c",
        "mkdir /workspace; touch /workspace/.mcp.json; ln -s workspace /app",
    ]
    recipe = f"FROM scratch\nCOPY busybox /\nRUN {json.dumps(steps)}\nENV HOME=/workspace\n"
    sly = make_image("sly", recipe, shutil.which("busybox"))
    shell_in(box, sly, "echo >~/.mcp.json", "-w", box.workspace)
    shell_in(box, sly, "true", "-w", box.workspace, "--writable", "/app", status=None)
    assert not list(box.workspace.iterdir())


def test_a_mount_in_the_images_home_is_also_in_the_servers(box, image):
    (box.folder / "login").mkdir()
    (box.folder / "login/token").write_text("kept")
    mount = f"{box.folder}/login:/home/app/.config/login"
    assert shell_in(box, image, "cat ~/.config/login/token", "--mount", mount).stdout == "kept"


def test_the_working_folder_is_named_by_the_error_and_never_made_on_the_host(box, image):
    (box.workspace / "sub").mkdir(parents=True)
    (box.workspace / "sub/server.sh").write_text("pwd")
    flags = ["-w", box.workspace, "--workspace-mode", "ro"]
    message = error_of_start(box, image, *flags, "--user", "image", "--", "sh", "./server.sh")
    assert "--workdir /workspace" in message
    assert (
        shell_in(box, image, ". ./server.sh", *flags, "--workdir", "sub").stdout
        == "/workspace/sub\n"
    )
    shell_in(box, image, "true", *flags, "--workdir", "missing", status=2)
    assert not (box.workspace / "missing").exists()


def test_a_secret_in_the_arguments_reaches_only_the_server(box):
    value = "k9Xw2mQ7vLp4Rt8z"
    box.env.update(KEY=value, EMPTY="", UNSET="${UNSET}")
    flags = [
        "--secret",
        "KEY",
        *[word for key in ("EMPTY", "UNSET", "MISSING") for word in ("--optional-secret", key)],
    ]
    script = 'echo "$1" | rev; echo "${EMPTY-none} ${UNSET-none}"; read -r _'
    words = box.argv(
        "shell", *flags, "--", "bash", "-c", script, "-", "a={secret:KEY}{secret:MISSING}"
    )
    wire = box.spawn(*words)
    assert wire.receive_line().decode() == f"a={value}"[::-1]
    assert wire.receive_line() == b"none none"
    assert value not in docker("inspect", *box.containers()) + json.dumps(box.records())
    undeclared = box.bash("echo {secret:KEY}", status=2)
    assert "add --secret KEY" in undeclared.stderr


@pytest.mark.local_engine
def test_the_server_has_the_hosts_time_zone_though_its_image_lists_none(box, make_image):
    recipe = "FROM scratch\nCOPY busybox /\n"
    bare = make_image("bare", recipe, shutil.which("busybox"))
    env = {**box.env, "TZ": "Asia/Tokyo"}
    assert shell_in(box, bare, "date +%z", env=env).stdout == "+0900\n"
    assert shell_in(box, bare, "date +%z", "-e", "TZ=UTC", env=env).stdout == "+0000\n"
