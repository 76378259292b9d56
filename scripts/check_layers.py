"""Fails if a source folder includes a header from one that it may not use."""

import re
import sys
from pathlib import Path

MAY_USE = {
    "base": set(),
    "policy": {"base"},
    "audit": {"base"},
    "profiles": {"base", "policy"},
    "config": {"base", "policy"},
    "launcher": {"base", "profiles"},
    "proxy": {"base", "policy", "audit"},
    "cli": {"base", "policy", "audit", "profiles", "config", "launcher", "proxy"},
}


INIT_MAY_USE = ("launcher/init/", "base/passing.hpp")


def violations(root: Path) -> list[str]:
    found = []
    for folder, others in MAY_USE.items():
        for path in sorted((root / folder).rglob("*.[ch]pp")):
            for header in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
                # The init stands alone in any image.
                alone = path.parent.name == "init"
                allowed = INIT_MAY_USE if alone else tuple(f"{name}/" for name in {folder, *others})
                if not header.startswith(allowed):
                    found.append(f"{path.relative_to(root)} may not include {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).resolve().parent.parent)) or None)
