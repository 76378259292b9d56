"""Searches a running box for a key."""

from harness import ROOT, docker


def places_with(text, box, shell_image):
    """Returns which of arguments, engine, environment, files and memory hold the text."""
    (container,) = box.containers()
    rights = ["--cap-add", "SYS_PTRACE", "--security-opt", "apparmor=unconfined"]
    beside = ["--rm", "-i", "--network", "none", f"--pid=container:{container}", *rights]
    program = (ROOT / "fixtures/find_text.py").read_text()
    found = docker(
        "run", *beside, "--entrypoint", "python3", shell_image, "-c", program, input=text
    )
    return found.split() + ["engine"] * (text in docker("inspect", container))
