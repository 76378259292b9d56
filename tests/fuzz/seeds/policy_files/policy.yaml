%YAML 1.2
---
# Every key of a policy, in several of YAML's styles.
extends: dev
tools:
  allow: ["read_*", write_file, 'list_[a-z]*', move_file]
  deny:
  - move_file   # not indented
  - "my tool"
  ask: write_file
  read_only: No
rules:
  - {name: no-dotenv, argument: &paths [path, paths, source], path: "**/.env"}
  - name: src only
    tool: [write_file,
           edit_file]
    argument: *paths
    not_path: src/**
  - name: push
    argument: command
    matches: >-
      git\s+push
      --force
    action: ask
  - {name: "caf\u00e9", argument: edits.*.n, equals: [-1, 0x10, 'it''s', !!str null]}
  - name: slow-down
    tool: fetch
    rate: 30/min
workspace: {mode: ro, git: rw, hide: [.env], protect:}
network:
  mode: allowlist
  allow: [api.example.test:8443, "*.example.test", https://docs.example.test/a]
  add_host: ["nas:192.168.1.9"]
  allow_private: true
limits: {memory: 512m, cpus: 0.5, pids: ~, call_timeout: 10m}
pin: off
...
