# Nothing can be changed: read-only mounts, no network, and only the tools that read.
tools: {read_only: true}
workspace: {mode: ro}
network: {mode: none, allow: null}
pin: block
