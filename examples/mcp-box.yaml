# yaml-language-server: $schema=../schemas/project.json
defaults:
  memory: 1g
  idle: 10m
  restart: true

servers:
  files:
    server: filesystem
    workspace: .
    policy: readonly
  db:
    server: sqlite
    workspace: ./data
    args: [--db, /workspace/app.db]
    deny-tool: [write_query]
  docs:
    server: fetch
    policy:
      network: {allow: [docs.python.org]}
