# yaml-language-server: $schema=../../schemas/policy.json
# For `filesystem`: read anything but .env files, write only under src/, and ask before moving.
tools: {ask: [move_file]}
rules:
  - {name: no-dotenv, argument: [path, paths, source], path: "**/.env"}
  - {name: src-only, tool: [write_file, edit_file], argument: path, not_path: "src/**"}
workspace: {hide: [.env], protect: [Makefile]}
pin: block
