defaults: &base
  deny-tool: [wipe, "drop_*"]
  policy: &strict {tools: {ask: "a?"}, rules: [&rule {name: r, argument: p, matches: 'a{2}\d+'}]}
servers:
  a: &a {<<: *base, server: shell, mount: "src:/src:rw", secret: {KEY: "env:OTHER"}}
  b:
    <<: [*a, *base]
    workspace: ${DIR:-.}
    policy: [*strict, {rules: [{<<: *rule, name: s}]}]
