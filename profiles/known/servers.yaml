# What well-known servers need in a box, by SERVER without its version.
#   home-files: variables to point at a file in $HOME, which --data makes last
npx://@modelcontextprotocol/server-memory:
  home-files: {MEMORY_FILE_PATH: memory.jsonl}
