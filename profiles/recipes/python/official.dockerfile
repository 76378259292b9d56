# Debian's Python brings the libraries that any other links to. The usual version shares these steps.
RUN command -v python3 || add-packages python3
RUN command -v git || add-packages git
COPY --from=official /usr/local /usr/local
# The official image has no bytecode, and a server's root is read-only.
RUN ldconfig && python3 -m compileall -qq -j 0 -x '/(tests?|site-packages|idlelib|lib2to3)/' \
      "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
