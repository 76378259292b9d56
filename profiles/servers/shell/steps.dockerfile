RUN command -v git || add-packages git
RUN add-packages curl fd-find file jq make patch procps ripgrep sqlite3 tar tree unzip wget xz-utils zip \
 && ln -s /usr/bin/fdfind /usr/local/bin/fd
# The root is read-only, so pip installs into $HOME. Debian's marker file would forbid even that.
RUN python3 -c 'import ensurepip, pip' 2>/dev/null || add-packages python3-pip python3-venv \
 && rm -f /usr/lib/python3*/EXTERNALLY-MANAGED \
 && { command -v python || ln -s "$(command -v python3)" /usr/local/bin/python; }
RUN command -v pip || { printf '#!/bin/sh\nexec python3 -m pip "$@"\n' >/usr/local/bin/pip \
                        && chmod 755 /usr/local/bin/pip; }
COPY shell_server.py tool_server.py tool.json /opt/server/
# This caches the bytecode of all that the server imports, which some bases leave out.
RUN python3 -Es /opt/server/shell_server.py --help >/dev/null
# Commands get what pip installed in either home, and the system's Python before the server's.
ENV PATH=/home/mcp-box/.local/bin:/data/.local/bin:/usr/local/bin:/usr/bin:$PATH \
    TMPDIR=/var/tmp PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
ENTRYPOINT ["/opt/server/bin/python3", "-BEs", "/opt/server/shell_server.py"]
