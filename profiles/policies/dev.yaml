# The default, under every other: a writable workspace, every tool, and limits.
workspace:
  mode: rw
  git: ro
  protect: [CLIENT_SETTINGS, mcp-box.yaml, mcp-box.lock]  # The first is filled in from the table of clients.
limits: {memory: 2g, pids: 512}
pin: warn
