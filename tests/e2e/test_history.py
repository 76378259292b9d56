"""--track, `diff` and `undo`, through real boxes."""

import os
import random
import re
import shlex
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import BINARY, ROOT, call, in_own_mounts, json_lines, text_of, wait_until, ways
from sdk import drive, every_client

RANDOM_EDITS = (ROOT / "fixtures/random_edits.py").read_text()


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def tree(path):
    """The mode, and the bytes, target or entries. It opens what is closed, and closes it again."""
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return os.readlink(path)
    is_closed = not os.access(path, os.R_OK | (os.X_OK if stat.S_ISDIR(mode) else 0))
    if is_closed:
        path.chmod(0o700)
    held = {p.name: tree(p) for p in path.iterdir()} if stat.S_ISDIR(mode) else path.read_bytes()
    if is_closed:
        path.chmod(mode)
    return oct(mode), held


def run(wire, command):
    return wire.ask(call("run", "run_command", command=command))["result"]


def listed(record):
    return record["added"], record["changed"], record["deleted"]


def history_bytes(box):
    return b"".join(path.read_bytes() for path in box.state.glob("history/*"))


def undo_id(done):
    return re.search(r"mcp-box undo (undo-\w+) --write", done.stderr)[1]


@pytest.mark.parametrize("seed", range(4))
def test_undo_restores_any_tree_byte_for_byte(box, ordinary_user, seed):
    as_user, uid, gid = ordinary_user
    box.workspace.mkdir()
    os.chown(box.workspace, uid, gid)
    python = shutil.which("python3", path="/usr/bin") or sys.executable
    start = [python, "-c", RANDOM_EDITS, f"start {seed}", "120", "gently"]
    subprocess.run(start, check=True, **{**as_user, "cwd": box.workspace})
    wire = box.start("shell", "--track", **as_user).opened()
    trees = [tree(box.workspace)]
    for number in range(8):
        result = run(wire, shlex.join(["python3", "-c", RANDOM_EDITS, f"{seed} {number}", "25"]))
        assert result["structuredContent"]["exit_code"] == 0
        trees.append(tree(box.workspace))
    calls = [record["seq"] for record in box.records("call")]
    assert all(before != after for before, after in zip(trees, trees[1:], strict=False))

    def undo(*args):
        done = box.cli("undo", *args, "--write", **as_user)
        assert "left alone" not in done.stdout
        return done

    whole = undo(box.name)
    assert tree(box.workspace) == trees[0]
    undo(undo_id(whole))
    assert tree(box.workspace) == trees[-1]
    assert wire.close() == 0
    for seq, before in reversed(list(zip(calls, trees, strict=False))):
        undo(box.name, "--call", seq)
        assert tree(box.workspace) == before


@every_client
def test_the_log_names_the_client_and_each_calls_files(box, language, generation):
    fill(box.workspace, {"notes.txt": "old\n"})
    entry = box.entry("filesystem", "-w", box.workspace)
    assert "--track" in entry["args"]
    steps = [
        ["call", "read_text_file", {"path": "notes.txt"}],
        ["shell", f"echo mine > {box.workspace}/mine.txt"],
        ["call", "move_file", {"source": "notes.txt", "destination": "moved.txt"}],
    ]
    drive(language, generation, entry, steps, revision="2025-11-25")
    (changes,) = box.records("changes")
    assert changes["call"] == box.records("call")[1]["seq"]
    assert listed(changes) == (["moved.txt"], [], ["notes.txt"])
    client = box.records("client")[-1]
    assert client["name"] and f"{client['name']} {client['version']}" in box.cli("logs").stdout


@ways("direct", "tcp", "podman")
def test_logs_diff_and_undo_show_one_call_or_the_run(box):
    fill(box.workspace, {"a.txt": "1\n", "untracked": "only copy", "users": "1\n"})
    wire = box.start("shell", "--track").opened()
    run(wire, "echo 2 >> a.txt; rm untracked")
    (box.workspace / "users").write_text("by hand\n")
    run(wire, "echo new > b.txt")
    first = box.records("call")[0]["seq"]
    assert re.search(
        rf"rm untracked.*\n.*└ \(file\) +untracked +deleted +call {first}\n", box.cli("logs").stdout
    )
    rows = json_lines(box.cli("logs", "--summary", "--json").stdout)
    files = [(r["tool"], r["path"], r["deleted"]) for r in rows if r["kind"] == "file"]
    assert ("run_command", "untracked", 1) in files and len(files) == 3

    def paths(*args):
        return [line["path"] for line in json_lines(box.cli("diff", "--json", *args).stdout)]

    assert paths() == ["a.txt", "b.txt", "untracked"]
    assert paths(box.name, "--call", first) == ["a.txt", "untracked"]
    assert paths("--between") == ["a.txt", "b.txt", "untracked", "users"]
    assert "has no call 999" in box.cli("diff", "--call", 999, status=2).stderr
    (box.workspace / "b.txt").write_text("mine now\n")
    before = tree(box.workspace)
    assert re.search(
        r"would restore +untracked\nleft alone +b.txt +it has changed since", box.cli("undo").stdout
    )
    assert tree(box.workspace) == before
    box.cli("undo", "--write")
    texts = {path.name: path.read_text() for path in box.workspace.iterdir()}
    assert texts == {
        "a.txt": "1\n",
        "untracked": "only copy",
        "users": "by hand\n",
        "b.txt": "mine now\n",
    }


def test_git_applies_the_patch(box):
    fill(
        box.workspace,
        {"a b.txt": "1\n2\n3", "dos": "x\r\ny\r\n", "é/gone": "1\n", "run": "x\n", "swap": "1\n"},
    )
    copy = Path(shutil.copytree(box.workspace, box.folder / "copy"))
    script = r"""printf '1\n\n3\n' > 'a b.txt'; printf 'z\r\n' >> dos; rm -r é swap; chmod 755 run
        ln -s run swap; touch empty; printf '\xff\tlatin' > $'odd\n"name'"""
    box.bash(script, "-w", box.workspace, "--track")
    patch = box.cli("diff", text=False, input=b"").stdout
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=copy, check=True)
    assert tree(copy) == tree(box.workspace)


def test_the_projects_git_is_not_touched_and_its_programs_are_not_run(box):
    fill(
        box.workspace,
        {"a": "1\r\n", ".gitattributes": "* filter=trap diff=trap text\n", ".gitignore": "out/\n"},
    )
    fill(box.workspace, {"sub/.env": "HIDDEN-VALUE", "out/x": "IGNORED-VALUE"})
    git = ["git", "-C", box.workspace]
    subprocess.run([*git, "init", "-q"], check=True)
    for key in ("filter.trap.clean", "filter.trap.smudge", "diff.trap.textconv", "core.fsmonitor"):
        subprocess.run([*git, "config", key, f"touch {box.folder}/ran"], check=True)
    before = tree(box.workspace)
    script = "echo a >> .gitignore; echo 2 > a; head -c 11M /dev/zero > out/../large"
    box.bash(script, "-w", box.workspace, "--track", "--hide", "**/.env")
    shown = box.cli("diff")
    assert "+2" in shown.stdout and "out/" in shown.stderr and "over 10 MiB: large" in shown.stderr
    assert "left alone  large" in box.cli("undo", "--write").stdout
    (box.workspace / "large").unlink()
    assert tree(box.workspace) == before and not (box.folder / "ran").exists()
    assert b"-VALUE" not in history_bytes(box)
    assert {stat.S_IMODE(path.stat().st_mode) for path in box.state.glob("history/*")} == {0o600}


def test_two_servers_of_one_workspace_each_undo_their_own(box):
    fill(box.workspace, {"a": "1", "b": "1"})
    one, two = (box.start("shell", "--track").opened() for _ in range(2))
    run(one, "rm a")
    run(two, "rm b")
    box.cli("undo", box.records("changes")[0]["sandbox"], "--write")
    assert [path.name for path in box.workspace.iterdir()] == ["a"]


def test_a_kill_in_the_middle_of_a_call_loses_nothing(box):
    fill(box.workspace, {"precious": "only copy"})
    wire = box.start("shell", "--track").opened()
    wire.send(call(1, "run_command", command="rm precious; sleep 50"))
    wait_until(lambda: not (box.workspace / "precious").exists())
    assert "a call is still open" in box.cli("diff").stderr
    wire.process.kill()
    wait_until(lambda: not box.containers())
    assert "mcp-box was killed" in box.cli("undo", "--write").stderr
    assert (box.workspace / "precious").read_text() == "only copy"


def test_an_undo_that_is_killed_is_finished_by_the_next(box):
    fill(box.workspace, {f"d{n % 30}/{n}": f"text {n}" for n in range(1500)})
    before = tree(box.workspace)
    script = "for d in d?; do rm -r $d; echo file > $d; done; sed -i s/text/TEXT/ d??/*"
    box.bash(script, "-w", box.workspace, "--track")
    after, chance, was_cut_off = tree(box.workspace), random.Random(1), False
    for _ in range(6):
        seen = tree(box.workspace)
        process = box.spawn("undo", "--write", stdout=subprocess.DEVNULL).process
        stamps = [
            (folder, folder.stat().st_mtime_ns)
            for folder in (box.workspace, *box.workspace.glob("d??"))
        ]
        while process.poll() is None and all(f.stat().st_mtime_ns == t for f, t in stamps):
            pass
        time.sleep(chance.random() / 200)
        process.kill()
        process.wait()
        was_cut_off |= tree(box.workspace) not in (before, after, seen)
    assert was_cut_off
    assert "left alone" not in box.cli("undo", "--write").stdout
    assert tree(box.workspace) == before


def test_a_full_disk_refuses_calls_that_write_and_loses_nothing(box):
    fill(box.workspace, {"precious": "only copy"})
    history = box.state / "history"
    history.mkdir(parents=True)
    in_own_mounts(box, f'mount -t tmpfs -o size=2m none {history}; exec {BINARY} "$@"')
    wire = box.start("shell", "--track").opened()
    assert not run(wire, "true").get("isError")
    inside = Path(f"/proc/{wire.process.pid}/root{history}")
    with pytest.raises(OSError, match="No space"):
        (inside / "filler").write_bytes(bytes(3 * 2**20))
    (inside / "filler").open("r+b").truncate((inside / "filler").stat().st_size - 65536)
    assert not run(wire, "rm precious; head -c 500k /dev/urandom > noise").get("isError")
    assert "disk is full" in text_of({"result": run(wire, "touch refused")})
    assert box.records("denied")[0]["rule"] == "track" and not (box.workspace / "refused").exists()
    (inside / "filler").unlink()
    assert not run(wire, "true").get("isError")
    assert listed(box.records("changes")[0]) == (["noise"], [], ["precious"])
    shutil.copytree(inside, history, dirs_exist_ok=True)
    box.binary = BINARY
    box.cli("undo", "--write")
    assert (box.workspace / "precious").read_text() == "only copy"


def test_an_undo_on_a_full_disk_leaves_whole_files_and_can_be_run_again(box):
    fill(box.workspace, {"sub/large": "x" * 500_000, "small": "1"})
    before = tree(box.workspace)
    box.bash("rm sub/large small", "-w", box.workspace, "--track")
    sub = box.workspace / "sub"
    in_own_mounts(
        box, f'mount -t tmpfs -o size=64k none {sub}; {BINARY} "$@" || echo $? $(ls -A {sub})'
    )
    assert re.search(
        r"restored +small\nfailed +sub/large +No space.*\n125\n", box.cli("undo", "--write").stdout
    )
    box.binary = BINARY
    box.cli("undo", "--write")
    assert tree(box.workspace) == before


def test_the_history_has_a_cap_and_prune_trims_it(box):
    box.use_settings("history: {max-size: 2m}\n")
    flags = ["-w", box.workspace, "--track"]
    for _ in range(3):
        said = box.bash("head -c 700k /dev/urandom > noise", *flags).stderr
    assert "lost its oldest" in said and len(history_bytes(box)) <= 2 * 2**20
    oldest, *_, newest = (record["sandbox"] for record in box.records("start"))
    assert "has been trimmed away" in box.cli("diff", oldest, status=2).stderr
    pruned = ["prune", "--history-older-than", "0s"]
    assert f"would remove history {newest}" in box.cli(*pruned, "--dry-run").stdout
    assert "noise" in box.cli("diff", "--stat").stdout
    # With no engine, only the state folder is pruned, and the other tests' images stay.
    box.cli(*pruned, "--engine", "/bin/false", status=None)
    assert history_bytes(box) == b""
    (box.workspace / "large").write_bytes(os.urandom(3 * 2**20))
    assert "history.max-size" in box.bash("rm large", *flags, status=125).stderr
    assert (box.workspace / "large").exists()
    assert "--track" not in box.entry("shell", "-w", box.workspace)["args"]
