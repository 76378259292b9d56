import os
import shutil

from harness import json_lines, ways

BOUNDARY = {
    "root",
    "capabilities",
    "privileges",
    "network",
    "user",
    "memory limit",
    "process limit",
}


def examine(box, *args, status, **options):
    lines = json_lines(box.cli("doctor", "--json", *args, status=status, **options).stdout)
    return {line["check"]: line for line in lines}


def failed(checks):
    return {name for name, line in checks.items() if not line["ok"]}


@ways("direct", "podman")
def test_a_sound_machine_passes_every_check_and_keeps_no_image(box):
    checks = examine(box, *box.flags, status=0)
    assert {"engine", "permissions", "transport", "images", "state folder", *BOUNDARY} <= set(
        checks
    )
    assert checks["user"]["detail"] == f"uid {os.getuid()}"
    assert box.records("start")[0]["server"].removeprefix("docker://") not in box.engine(
        "images", "--format", "{{.Repository}}:{{.Tag}}"
    )


def test_an_engine_that_drops_the_hardening_fails_each_part_of_the_boundary(box):
    engine = box.folder / "docker"
    engine.write_text(f"""#!/usr/bin/env python3
import os, re, sys
words = " ".join(sys.argv[1:])
for flag in ("read-only", "cap-drop[= ]ALL", "security-opt[= ]no-new-privileges", "network[= ]none", r"(memory|memory-swap|pids-limit)[= ]\\S+"):
    words = re.sub("--" + flag, "", words)
os.execv("{shutil.which("docker")}", ["docker", *(words.split() if sys.argv[1] == "run" else sys.argv[1:])])
""")
    engine.chmod(0o755)
    assert failed(examine(box, "--engine", engine, status=1)) == BOUNDARY - {"user"}


def test_each_failure_comes_with_its_cure(box):
    box.state.mkdir()
    box.state.chmod(0o755)
    box.env["DOCKER_HOST"] = f"unix://{box.folder}/no.sock"
    checks = examine(box, status=1)
    assert failed(checks) == {"state folder", "permissions"}
    assert "chmod 700" in checks["state folder"]["detail"]
    assert "Start it" in checks["permissions"]["detail"]
