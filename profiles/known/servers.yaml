# What well-known servers need in a box, by SERVER without its version. {} means nothing.
#   home-files: variables that `run` points at a file in $HOME, which --data makes last
#   ignored-hosts: of its update checks and analytics, which `run` refuses with no question or hint
# And for `wrap`:
#   hosts: to allow, as found in the package's source
#   options: others of `run`
#   args: to give its newest version
#   note: what to tell the user
#   unfit: why it is left alone
npx://@modelcontextprotocol/server-memory:
  home-files: {MEMORY_FILE_PATH: memory.jsonl}
  options: [--data]
npx://@modelcontextprotocol/server-everything: {}
npx://@modelcontextprotocol/server-filesystem:
  note: it sees only the folders that the entry names, or -w DIR; a client's roots add none
npx://@modelcontextprotocol/server-sequential-thinking: {}
npx://@modelcontextprotocol/server-brave-search: {hosts: [api.search.brave.com]}
npx://@modelcontextprotocol/server-github: {hosts: [api.github.com]}
npx://@modelcontextprotocol/server-gitlab: {hosts: [gitlab.com]}
npx://@modelcontextprotocol/server-google-maps: {hosts: [maps.googleapis.com]}
npx://@modelcontextprotocol/server-slack: {hosts: [slack.com]}
npx://@brave/brave-search-mcp-server: {hosts: [api.search.brave.com]}
npx://@notionhq/notion-mcp-server: {hosts: [api.notion.com]}
npx://@upstash/context7-mcp: {hosts: [context7.com]}
npx://tavily-mcp: {hosts: [api.tavily.com]}
docker://ghcr.io/github/github-mcp-server: {hosts: [api.github.com]}
# It refuses the loopback addresses that the gate hands out; the gate checks the real ones.
uvx://mcp-server-fetch: {options: [--network, public], args: [--allow-private-ips]}
uvx://mcp-server-git:
  note: it sees only the repository that the entry names, or -w DIR. Add --git rw to let it commit
uvx://mcp-server-sqlite: {note: "if it fails with the newest MCP library, use the built-in sqlite"}
uvx://mcp-server-time: {}
npx://mcp-remote: {unfit: "it stands for a remote URL, and logs in through your browser"}
npx://@playwright/mcp: {unfit: it drives a browser on this machine}
npx://@modelcontextprotocol/server-puppeteer: {unfit: it drives a browser on this machine}
npx://chrome-devtools-mcp: {unfit: it drives a browser on this machine}
