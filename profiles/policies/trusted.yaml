# The engine's network, no limits and no protected paths. Still hardened and audited.
workspace: {mode: rw, git: rw, protect: null}
network: {mode: bridge}
limits: {memory: null, cpus: null, pids: null, call_timeout: null}
