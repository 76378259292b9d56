RUN add-packages git
RUN add-packages curl fd-find jq ripgrep sqlite3 tar && ln -s /usr/bin/fdfind /usr/local/bin/fd
COPY shell_server.py /opt/server/
# FastMCP would read the workspace's .env, which may be hidden.
ENV FASTMCP_ENV_FILE=/dev/null FASTMCP_CHECK_FOR_UPDATES=off FASTMCP_LOG_LEVEL=WARNING
ENTRYPOINT ["/opt/server/bin/python3", "-I", "/opt/server/shell_server.py"]
