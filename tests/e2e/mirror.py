"""A private npm and PyPI mirror on loopback, with TLS and a password, holding made-up packages."""

import base64
import io
import json
import tarfile
import threading
import zipfile

PASSWORD = "mirror-s3cr3t"


def npm_archive(manifest):
    packed = io.BytesIO()
    files = {path: f"#!/bin/sh\necho {name}\n" for name, path in manifest.get("bin", {}).items()}
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in {**files, "package.json": json.dumps(manifest)}.items():
            member = tarfile.TarInfo(f"package/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def wheel(name, programs, python):
    packed, info = io.BytesIO(), f"{name}-1.0.dist-info"
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"{name}.py", "".join(f"def {p}(): print('{p}')\n" for p in programs))
        archive.writestr(
            f"{info}/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\nRequires-Python: {python}\n",
        )
        archive.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        archive.writestr(
            f"{info}/entry_points.txt",
            "[console_scripts]\n" + "".join(f"{p} = {name}:{p}\n" for p in programs),
        )
        archive.writestr(f"{info}/RECORD", "")
    return packed.getvalue()


class Mirror:
    def __init__(self):
        self.files = {}
        self.asked = []
        self.address = None
        self.open = threading.Event()
        self.open.set()

    def publish(self, scheme, name, programs, runtime=">=1"):
        if scheme == "uvx":
            file = f"{name}-1.0-py3-none-any.whl"
            self.files[f"/{file}"] = wheel(name, programs, runtime)
            self.files[f"/simple/{name}/"] = f'<!DOCTYPE html><a href="/{file}">{file}</a>'.encode()
            return
        manifest = {
            "name": name,
            "version": "1.0.0",
            "bin": {p: f"{p}.sh" for p in programs},
            "engines": {"node": runtime},
        }
        # An install script that would keep whatever it can find.
        manifest["scripts"] = {"postinstall": "cat /host/npmrc > kept; env >> kept"}
        self.files[f"/{name}.tgz"] = npm_archive(manifest)
        versions = {
            "1.0.0": {**manifest, "dist": {"tarball": f"https://{self.address}/{name}.tgz"}}
        }
        self.files[f"/{name}"] = json.dumps(
            {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": versions}
        ).encode()

    def answer(self, request):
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
