#include "clients/wrap/file_rewrite.hpp"
#include "tests/temp_home.hpp"

namespace box::clients {
namespace {

// Wraps a file whose one entry is named "far".
class RemoteWrap {
 public:
  RemoteWrap(const std::string& name, const std::string& text) : file(home / name) {
    make_private_folder(file.parent_path());
    rewrite_file(file, text);
    FileRewrite rewrite(file, true);
    rewrite.wrap({.file = file, .takes_remote = true});
    report = rewrite.report().at(0);
    diff = rewrite.diff();
    rewrite.write();
  }

  std::string text() const { return read_file(file).value(); }
  ClientEntry entry() const { return ClientEntry::all_in({text(), file}).at(0); }
  std::string line() const { return join(entry().args, " "); }

  std::string undone() const {
    FileRewrite rewrite(file, true);
    rewrite.undo();
    rewrite.write();
    return text();
  }

  TempHome home;
  Path file;
  EntryReport report;
  std::string diff;
};

std::string with_far_entry(const std::string& members, const std::string& section = "mcpServers") {
  return "{\"" + section + "\": {\n  \"far\": {\n    " + replace_all(members, "; ", ",\n    ") +
         "\n  }\n}}\n";
}

TEST_CASE("each client's URL entry becomes a command, and undo brings back every byte") {
  struct Case {
    std::string file;
    std::string text;
    std::string line;  // This follows "run https://a.test/mcp --name far".
    std::string part;  // The new file has this.
  };
  const std::string url = R"("https://a.test/mcp")";
  const std::string bearer = " --header Authorization: Bearer {secret:FAR_AUTHORIZATION}";
  for (const Case& each : std::vector<Case>{
           {".claude.json",
            with_far_entry(R"("type": "http"; "url": )" + url +
                           R"(; "headers": {"Authorization": "Bearer hunter2", "X-Team": "ab"})"),
            bearer + " --header X-Team: ab --secret FAR_AUTHORIZATION", R"("type": "stdio")"},
           {".claude.json",
            with_far_entry(R"("url": )" + url +
                           R"(; "oauth": {"clientId": "me", "callbackPort": 3118}; "type": "sse")"),
            " -- --client-id me --callback-port 3118 --sse", R"("type": "stdio")"},
           {".config/Code/User/mcp.json",
            with_far_entry(R"("headers": {"Authorization": "Bearer ${input:pat}"}; "url": )" + url,
                           "servers"),
            bearer + " --secret FAR_AUTHORIZATION", R"("FAR_AUTHORIZATION": "${input:pat}")"},
           {".gemini/settings.json", with_far_entry(R"("httpUrl": )" + url + R"(; "timeout": 5)"),
            "", R"("timeout": 5)"},
           {"windsurf.json",
            with_far_entry(
                R"("serverUrl": )" + url +
                R"(; "headers": {"X-Pass": "hunter2", "X-Z": "hunter2-01234567890123"})"),
            " --header X-Pass: {secret:FAR_X_PASS} --header X-Z: {secret:FAR_X_Z_KEY} --secret "
            "FAR_X_PASS --secret FAR_X_Z_KEY",
            R"("FAR_X_PASS": "hunter2")"},
           {"cline.json",
            with_far_entry(R"("transport": {"type": "streamableHttp", "url": )" + url + "}"), "",
            R"("transport": {"type": "stdio", "command": )"},
           {".config/opencode/opencode.json",
            with_far_entry(
                R"("type": "remote"; "url": )" + url +
                    R"(; "headers": {"Authorization": "Bearer {env:T}"}; "oauth": false)",
                "mcp"),
            bearer + " --optional-secret FAR_AUTHORIZATION", R"("FAR_AUTHORIZATION": "{env:T}")"},
           {"config.toml",
            "[mcp_servers.far]\nurl = " + url +
                " # Mine.\nbearer_token_env_var = 'T'\nenv_http_headers = { X-Org = 'O' }\n",
            " --header Authorization: Bearer {secret:T} --header X-Org: {secret:O} --secret T "
            "--optional-secret O",
            R"(env_vars = ["T", "O"])"},
           {"claude_desktop_config.json",
            with_far_entry(R"("command": "npx"; "args": ["-y", "mcp-remote@latest", )" + url +
                           R"(, "3334", "--header", "Authorization:${H}", "--transport", )"
                           R"("sse-only"]; "env": {"H": "Bearer x"})"),
            " --header Authorization: {secret:H} --secret H -- --sse", R"("H": "Bearer x")"}}) {
    CAPTURE(each.text);
    const RemoteWrap wrapped(each.file, each.text);
    CAPTURE(wrapped.report.outcome, wrapped.text());
    CHECK(wrapped.line() == "run https://a.test/mcp --name far" + each.line);
    if (contains(each.text, "${input:"))
      CHECK(wrapped.report.keys == Strings{"FAR_AUTHORIZATION: stays outside"});
    CHECK(wrapped.report.reach == Strings{"a.test"});
    CHECK_CONTAINS(wrapped.text(), each.part);
    for (const char* gone : {"rl\"", "url =", "headers", "oauth", "remote\""})
      CHECK(!contains(wrapped.text(), gone));
    CHECK(!contains(wrapped.diff, "hunter2"));
    CHECK(wrapped.undone() == each.text);
  }
}

TEST_CASE("a key in a URL moves to env, and undo keeps one that was changed since") {
  const std::string key = "0123456789abcdef0123456789abcdef";
  const std::string text =
      with_far_entry(R"("url": "https://a.test/)" + key + R"(/mcp/?apiKey=hunter2&tools=all")");
  const RemoteWrap wrapped("mcp.json", text);
  CHECK(wrapped.entry().args.at(1) ==
        "https://a.test/{secret:FAR_URL_KEY}/mcp/?apiKey={secret:FAR_APIKEY}&tools=all");
  CHECK(!contains(wrapped.diff, key));
  // One is in the path, and the other is too short for a placeholder.
  CHECK(wrapped.report.keys == Strings{"FAR_URL_KEY: in the box", "FAR_APIKEY: in the box"});
  rewrite_file(wrapped.file, replace_all(wrapped.text(), "hunter2", "hunter3"));
  CHECK(wrapped.undone() == replace_all(text, "hunter2", "hunter3"));
}

TEST_CASE("no part of a key stays on the command line or shows in the diff") {
  const std::string key = "hunter2-0123456789abcdef0123456789abcdef%3D";
  for (const auto& [members, line] :
       Variables{{R"("url": "https://a.test/?code=)" + key + "\"",
                  "https://a.test/?code={secret:FAR_CODE_KEY} --name far --secret FAR_CODE_KEY"},
                 {R"("command": "npx"; "args": ["mcp-remote", "https://a.test/)" + key + "\"]",
                  "https://a.test/{secret:FAR_URL_KEY} --name far --secret FAR_URL_KEY"},
                 {R"("url": "https://a.test"; "headers": {"X-Pass": "hunter2 horse"})",
                  "https://a.test --name far --header X-Pass: {secret:FAR_X_PASS} --secret "
                  "FAR_X_PASS"}}) {
    const RemoteWrap wrapped("mcp.json", with_far_entry(members));
    CHECK(wrapped.line() == "run " + line);
    CHECK(!contains(wrapped.report.outcome, "?"));
    CHECK(!contains(wrapped.diff, "hunter2"));
    CHECK(wrapped.undone() == with_far_entry(members));
  }
}

TEST_CASE("an entry's Content-Type header is left to the connector") {
  const std::string text =
      with_far_entry(R"("url": "https://a.test"; "headers": {"Content-Type": "application/json"})");
  const RemoteWrap wrapped("mcp.json", text);
  CHECK(wrapped.line() == "run https://a.test --name far");
  CHECK(wrapped.undone() == text);
}

TEST_CASE("a table of headers goes, and comes back in braces") {
  const RemoteWrap wrapped("config.toml",
                           "[mcp_servers.far]\nurl = 'https://a.test'\n\n"
                           "[mcp_servers.far.http_headers]\nX-Team = 'ab'\n\n[other]\nb = 1\n");
  CHECK(wrapped.line() == "run https://a.test --name far --header X-Team: ab");
  CHECK(!contains(wrapped.text(), "http_headers"));
  CHECK(wrapped.undone() ==
        "[mcp_servers.far]\nurl = 'https://a.test'\nhttp_headers = { X-Team = 'ab' }\n\n\n"
        "[other]\nb = 1\n");
}

TEST_CASE("an entry that the connector can't stand for is not given to it") {
  for (const auto& [members, reason] : Variables{
           {R"("url": "http://a.test")", "only for localhost"},
           {R"("url": "https://a:b@a.test")", "Authorization: Basic {secret:KEY}"},
           {R"("url": "wss://a.test")", "must begin with https://"},
           {R"("url": "${input:base_url}/mcp")", "only the client knows"},
           {R"("url": "https://a.test"; "headersHelper": "x")", "'headersHelper' has no equal"},
           {R"("url": "https://a.test"; "auth": {"CLIENT_ID": "x"})", "the client's own login"},
           {R"("command": "npx"; "args": ["mcp-remote", "https://a.test", "--ignore-tool", "x"])",
            "it keeps mcp-remote: --ignore-tool"}}) {
    const RemoteWrap wrapped("mcp.json", with_far_entry(members));
    CHECK_CONTAINS(join(wrapped.report.notes, "\n"), reason);
    CHECK(!contains(wrapped.line(), "run http"));
  }
}

}  // namespace
}  // namespace box::clients
