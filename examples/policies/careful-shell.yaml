# yaml-language-server: $schema=../../schemas/policy.json
# For `shell`: commit freely, ask before pushing, and reach one host.
extends: dev
rules:
  - {name: push, tool: run_command, argument: command, matches: 'git\s+push', action: ask}
  - {name: slow-down, tool: run_command, rate: 60/min}
workspace: {git: rw}
network: {mode: allowlist, allow: [git.example.com]}
limits: {memory: 4g, cpus: 2, call_timeout: 10m}
