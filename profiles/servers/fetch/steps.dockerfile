RUN add-packages curl
ENTRYPOINT ["/opt/server/bin/mcp-server-fetch"]
