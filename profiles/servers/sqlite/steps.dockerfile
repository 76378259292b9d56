RUN add-packages sqlite3
COPY sqlite_server.py tool_server.py tools.json /opt/server/
# This caches the bytecode of all that the server imports, which some bases leave out.
RUN python3 -Es /opt/server/sqlite_server.py --help >/dev/null
ENTRYPOINT ["/opt/server/bin/python3", "-BEs", "/opt/server/sqlite_server.py"]
