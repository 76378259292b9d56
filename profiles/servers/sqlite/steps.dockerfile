RUN add-packages sqlite3
COPY sqlite_server.py /opt/server/
# FastMCP would read the workspace's .env, which may be hidden.
ENV FASTMCP_ENV_FILE=/dev/null FASTMCP_CHECK_FOR_UPDATES=off FASTMCP_LOG_LEVEL=CRITICAL
ENTRYPOINT ["/opt/server/bin/python3", "-I", "/opt/server/sqlite_server.py"]
