"""A private npm and PyPI mirror on loopback, with TLS and a password, holding made-up packages."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from datetime import UTC, datetime, timedelta

PASSWORD = "mirror-s3cr3t"
# An install script that would keep whatever it can find.
KEEPER = "cat /host/npmrc > kept; env >> kept"


def npm_archive(manifest, words, code):
    packed = io.BytesIO()
    programs = manifest["bin"].items()
    files = {path: code or f"#!/bin/sh\necho {name}\necho {words}\n" for name, path in programs}
    files["words"] = words
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in {**files, "package.json": json.dumps(manifest)}.items():
            member = tarfile.TarInfo(f"package/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def wheel(name, version, programs, python, needs, words):
    packed, info = io.BytesIO(), f"{name}-{version}.dist-info"
    with zipfile.ZipFile(packed, "w") as archive:
        module = "".join(f"import {other}\n" for other in needs) + f"print('{words}')\n"
        module += "".join(f"def {p}(): print('{p}')\n" for p in programs)
        archive.writestr(f"{name}.py", module)
        archive.writestr(
            f"{info}/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Python: {python}\n"
            + "".join(f"Requires-Dist: {other}\n" for other in needs),
        )
        archive.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        archive.writestr(
            f"{info}/entry_points.txt",
            "[console_scripts]\n" + "".join(f"{p} = {name}:{p}\n" for p in programs),
        )
        bundled = zipfile.ZipInfo(f"{name}_tools/bundled")
        bundled.external_attr = 0o100755 << 16
        archive.writestr(bundled, "#!/bin/sh\necho bundled program ran\n")
        archive.writestr(f"{info}/RECORD", "")
    return packed.getvalue()


class Mirror:
    """A package's programs print their own name, and "LABEL has PACKAGE VERSION"."""

    def __init__(self, label="mirror"):
        self.label = label
        self.files = {}
        self.asked = []
        self.address = None
        self.open = threading.Event()
        self.open.set()

    def publish(
        self,
        scheme,
        name,
        programs,
        runtime=">=1",
        version="1.0.0",
        days_old=100,
        needs=(),
        script=KEEPER,
        optional=(),
        code=None,
    ):
        """`needs` names its dependencies. The install `script`, `optional` ones and the programs' `code` are for npm."""
        words = f"{self.label} has {name} {version}"
        time = (datetime.now(UTC) - timedelta(days=days_old)).strftime("%Y-%m-%dT%H:%M:%SZ")
        if scheme == "uvx":
            file = f"{name}-{version}-py3-none-any.whl"
            self.files[f"/{file}"] = wheel(name, version, programs, runtime, needs, words)
            page = self.files.get(f"/simple/{name}/", b"<!DOCTYPE html>")
            digest = hashlib.sha256(self.files[f"/{file}"]).hexdigest()
            link = f'<a href="/{file}#sha256={digest}" data-upload-time="{time}">{file}</a>'
            self.files[f"/simple/{name}/"] = page + link.encode()
            return
        manifest = {
            "name": name,
            "version": version,
            "bin": {p: f"{p}.sh" for p in programs},
            "engines": {"node": runtime},
            "dependencies": dict.fromkeys(needs, "*"),
            "optionalDependencies": dict.fromkeys(optional, "*"),
            "scripts": {"postinstall": script},
        }
        file = f"/{name}-{version}.tgz"
        self.files[file] = npm_archive(manifest, words, code)
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(self.files[file]).digest()).decode()
        page = json.loads(self.files.get(f"/{name}", '{"versions": {}, "time": {}}'))
        page |= {"name": name, "dist-tags": {"latest": version}}
        page["versions"][version] = {
            **manifest,
            "dist": {"tarball": f"https://{self.address}{file}", "integrity": integrity},
        }
        page["time"][version] = time
        self.files[f"/{name}"] = json.dumps(page).encode()

    def answer(self, request):
        if request.command == "HEAD":
            return 405, {}, b""
        self.asked.append(request.path)
        self.open.wait()
        basic = base64.b64encode(f"me:{PASSWORD}".encode()).decode()
        if request.headers["Authorization"] not in (f"Bearer {PASSWORD}", f"Basic {basic}"):
            return 401, {}, b"{}"
        kind = "text/html" if request.path.startswith("/simple/") else "application/octet-stream"
        return (
            200 if request.path in self.files else 404,
            {"Content-Type": kind},
            self.files.get(request.path, b"{}"),
        )
