# Most keys of a project file, in several of YAML's styles.
defaults: {memory: 1g, idle: 10m, restart: yes}
servers:
  one: &one
    server: shell
    exec: true
    idle: null
    restart: false
    args:
      - sh
      - -c
      - |
        echo "a: b"  # part of the script
        	echo $${HOME}
    env: {GREETING: "hello, world", EMPTY: '', PORT: 8080}
    cpus: 2
  same: *one
  tools:
    server: shell
    args: --flag
    deny-tool: wipe, drop_*
    allow-tool: [run_command]
    allow-host:
    - example.test:8443
    env: LIST=a, b
    policy:
      - internet-on
      - {limits: {pids: 64}}
