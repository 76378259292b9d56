RUN command -v git || add-packages git
RUN add-packages fd-find ripgrep && ln -s /usr/bin/fdfind /usr/local/bin/fd
ENTRYPOINT ["/opt/server/node_modules/.bin/mcp-server-filesystem"]
