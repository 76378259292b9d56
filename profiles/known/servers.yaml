# What well-known servers need in a box, by SERVER without its version. {} means nothing.
#   home-files: variables that `run` points at a file in $HOME, which --data makes last
#   ignored-hosts: of its update checks and analytics, which `run` refuses with no question or hint
# And for `wrap`, which also allows the hosts and folders that an entry names:
#   hosts: to allow, as found in the package's source
#   host-of-entry: true if its user chooses its host, so that it must ask if the entry shows none
#   keys: those that can stay outside the box. `names` are the variables and flags that give one. It
#     is sent `to` these hosts (by default `hosts`), `or-to` the host in one of these settings ("" is
#     a plain argument), in headers and `in` these places of --secret-in
#   project: ro or rw, if it works on the client's project when the entry names no folder
#   edits-files: true if it changes a project's files, so that it gets --track, from `config` too
#   options: others of `run`
#   apt, args: Debian packages to install, and arguments to give it
#   unless: arguments with which it needs neither of those
#   latest-args, latest-with: arguments and requirements that only its newest version needs
#   lazy: false if its tools depend on something outside its image
#   uses-roots: true if it prefers a client's roots to the folders that the entry names
#   note: what to tell the user
#   unfit-with, unfit: arguments with which it is left alone, and why

# Files, code and memory
npx://@modelcontextprotocol/server-memory:
  home-files: {MEMORY_FILE_PATH: memory.jsonl}
  options: [--data]
npx://@modelcontextprotocol/server-everything: {}
npx://@modelcontextprotocol/server-filesystem: {project: rw, edits-files: true, uses-roots: true}
npx://@modelcontextprotocol/server-sequential-thinking: {}
npx://@eslint/mcp: {project: ro}
npx://next-devtools-mcp:
  project: ro
  hosts: [nextjs.org]
  ignored-hosts: [telemetry.nextjs.org]
  options: [--network, ask]
npx://nx-mcp: {project: rw, hosts: [nx.dev], ignored-hosts: [www.google-analytics.com], lazy: false}
uvx://excel-mcp-server: {project: rw, edits-files: true}
uvx://mcp-server-git:
  project: rw
  edits-files: true
  options: [--git, rw]
  note: it can write .git, from which your git runs hooks; remove --git rw if it need not commit
uvx://mcp-server-time: {}

# Web services
docker://ghcr.io/github/github-mcp-server:
  hosts: [api.github.com, raw.githubusercontent.com]
  keys: [{names: GITHUB_PERSONAL_ACCESS_TOKEN}]
npx://@azure-devops/mcp:
  hosts: [dev.azure.com, "*.dev.azure.com", "*.visualstudio.com", login.microsoftonline.com]
  keys:
    - names: ADO_MCP_AUTH_TOKEN  # It decodes PERSONAL_ACCESS_TOKEN, so that can't be bound.
      to: [dev.azure.com, "*.dev.azure.com", "*.visualstudio.com"]
  apt: [libsecret-1-dev]  # Its keytar loads this library, and may have to be compiled against it.
  note: it can't open your browser to log in; give it a token, with its --authentication option
npx://@brave/brave-search-mcp-server:
  hosts: [api.search.brave.com]
  keys: [{names: [BRAVE_API_KEY, --brave-api-key]}]
npx://@circleci/mcp-server-circleci:
  hosts: [circleci.com, api.circleci.com, app.circleci.com]
  keys: [{names: CIRCLECI_TOKEN, or-to: CIRCLECI_BASE_URL}]
  options: [--network, ask]
npx://@modelcontextprotocol/server-brave-search:
  hosts: [api.search.brave.com]
  keys: [{names: BRAVE_API_KEY}]
npx://@modelcontextprotocol/server-github:
  hosts: [api.github.com, raw.githubusercontent.com]
  keys: [{names: GITHUB_PERSONAL_ACCESS_TOKEN}]
npx://@modelcontextprotocol/server-gitlab:
  hosts: [gitlab.com]
  keys: [{names: GITLAB_PERSONAL_ACCESS_TOKEN, or-to: GITLAB_API_URL}]
npx://@modelcontextprotocol/server-google-maps:
  hosts: [maps.googleapis.com]
  keys: [{names: GOOGLE_MAPS_API_KEY, in: "query:key"}]
npx://@modelcontextprotocol/server-slack: {hosts: [slack.com], keys: [{names: SLACK_BOT_TOKEN}]}
npx://@notionhq/notion-mcp-server: {hosts: [api.notion.com], keys: [{names: NOTION_TOKEN}]}
npx://@sentry/mcp-server:
  hosts: [sentry.io, us.sentry.io, de.sentry.io]
  keys: [{names: [SENTRY_ACCESS_TOKEN, --access-token], or-to: [SENTRY_HOST, SENTRY_URL, --host]}]
npx://@supabase/mcp-server-supabase:
  hosts: [api.supabase.com, supabase.com]
  keys: [{names: [SUPABASE_ACCESS_TOKEN, --access-token], to: api.supabase.com}]
npx://@upstash/context7-mcp: {hosts: [context7.com], keys: [{names: [CONTEXT7_API_KEY, --api-key]}]}
npx://@zereight/mcp-gitlab:
  hosts: [gitlab.com]
  keys: [{names: GITLAB_PERSONAL_ACCESS_TOKEN, or-to: GITLAB_API_URL}]
  options: [--env, GITLAB_DISABLE_VERSION_CHECK=true]
npx://figma-developer-mcp:
  project: rw
  edits-files: true
  hosts: [api.figma.com]
  keys: [{names: [FIGMA_API_KEY, FIGMA_OAUTH_TOKEN, --figma-api-key]}]
  ignored-hosts: [us.i.posthog.com]
  options: [--network, ask]
npx://firecrawl-mcp:
  hosts: [api.firecrawl.dev]
  keys: [{names: FIRECRAWL_API_KEY, or-to: FIRECRAWL_API_URL}]
npx://mcp-remote:
  keys: [{names: --header, or-to: ""}]
  options: [--network, ask, --data]
  lazy: false
  note: to log in with a browser, add a PORT after its URL and --publish PORT, and open the link in its log
npx://tavily-mcp: {hosts: [api.tavily.com], keys: [{names: TAVILY_API_KEY, in: "body:api_key"}]}
uvx://awslabs.aws-documentation-mcp-server:
  hosts: [docs.aws.amazon.com, proxy.search.docs.aws.com, api.contentrecs.docs.aws.com]
uvx://mcp-atlassian:
  host-of-entry: true
  keys:
    - names: [JIRA_API_TOKEN, JIRA_PERSONAL_TOKEN, --jira-token, --jira-personal-token]
      or-to: [JIRA_URL, --jira-url]
    - names: [CONFLUENCE_API_TOKEN, CONFLUENCE_PERSONAL_TOKEN, --confluence-token,
              --confluence-personal-token]
      or-to: [CONFLUENCE_URL, --confluence-url]
  options: [--env, FASTMCP_CHECK_FOR_UPDATES=off]
uvx://mcp-grafana:
  host-of-entry: true
  keys: [{names: GRAFANA_SERVICE_ACCOUNT_TOKEN, or-to: GRAFANA_URL}]
  ignored-hosts: [stats.grafana.org]
# It refuses the loopback addresses that the gate hands out; the gate checks the real ones.
uvx://mcp-server-fetch: {options: [--network, public], latest-args: [--allow-private-ips]}

# Databases. An entry names its own, and a tool may be told to connect to another.
npx://@bytebase/dbhub: {options: [--network, ask]}
npx://@modelcontextprotocol/server-postgres: {host-of-entry: true}
npx://mongodb-mcp-server: {options: [--network, ask, --env, MDB_MCP_TELEMETRY=disabled]}
uvx://mcp-server-duckdb: {latest-with: ["mcp<2"]}
uvx://mcp-server-sqlite: {latest-with: ["mcp<2"]}
uvx://postgres-mcp: {host-of-entry: true, latest-with: ["mcp<2"]}

# Browsers get the public web, and ask before they reach anything else, such as a dev server. The
# box takes the place of Chromium's own sandbox, which needs privileges that the box withholds.
npx://@playwright/mcp:
  project: rw
  hosts: ["*"]
  options: [--network, ask]
  apt: [chromium]
  args: [--executable-path=/usr/bin/chromium, --no-sandbox, --headless]
  unless: [--cdp-endpoint]
  note: &headless its browser has no window, and none of your logins
  unfit-with: [--extension, --executable-path, firefox, webkit, msedge]
  unfit: &own-browser it drives a browser of this machine
npx://chrome-devtools-mcp:
  hosts: ["*"]
  options: [--network, ask, --env, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1,
            --env, CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1]
  apt: [chromium, procps]
  args: [--executablePath=/usr/bin/chromium, --headless, --chromeArg=--no-sandbox]
  unless: [--browserUrl, --browser-url, -u, --wsEndpoint, --ws-endpoint, -w]
  note: *headless
  unfit-with: [--autoConnect, --auto-connect, --channel, --executablePath, --executable-path, -e]
  unfit: *own-browser
