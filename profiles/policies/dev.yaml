# The default, under every other: a writable workspace, every tool, and limits.
workspace:
  mode: rw
  git: ro
  protect: [.mcp.json, .claude, .cursor, .vscode]
limits: {memory: 2g, pids: 512}
pin: warn
