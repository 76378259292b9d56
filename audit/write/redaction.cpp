#include "audit/write/redaction.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/json/string.hpp"
#include "base/json/view.hpp"
#include "base/text/masker.hpp"

namespace box::audit {
namespace {

using re2::RE2;

constexpr std::string_view kTokens =
    R"(\b(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|npm_\w{36}|)"
    R"(sk-[\w-]{20,}|[rs]k_(?:live|test)_\w{16,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{35}|hf_\w{30,}|)"
    R"(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)"
    R"((?:\s+(?:[\w+/=]{16,}|[\w-]+: [\w,-]+))*(?:\s+[\w+/=]+\s+-----END [A-Z ]*-----)?)";
constexpr std::string_view kKeys =
    "(?i:password|passwd|passphrase|secret|token|authorization|cookie|credentials?|"
    "(?:api|access|secret|private)[ _-]?key)";

// These name a credential only in a URL's query or a connection string.
constexpr std::string_view kParameters =
    R"((?:[?&](?i:[\w-]*key|(?:\w+[_-])?(?:auth|pat|pass|pwd|sig|signature))|; ?(?i:pwd|\w*key)|\bPwd)=)";

// Its groups stay. A value ends where a command could begin, so that none is masked.
const RE2& shapes() {
  static const RE2 expression(fmt::format(
      R"(((?:{0}(?:["']?\s*=|["']\s*:|:\s)\s*["']?|--[\w-]*{0} +|{2}|\b(?i:bearer) +)(?:(?i:bearer|basic|token) +)?))"
      R"([^\s&"',;|$`(){{}}\[\]]+|(://[^\s:/@]*:)[^\s/;|$`]+(@)|{1})",
      kKeys, kTokens, kParameters));
  return expression;
}

// One quick pass rules out nearly every call. An escape could stand for any of these.
bool may_hold_any(std::string_view json) {
  static const RE2 hints(
      std::string(kKeys) + "|" + std::string(kParameters) +
      R"(|\\|://|(?i:bearer)|gh[pousr]_|github_pat_|glpat-|xox|npm_|sk-|k_live|k_test|A[KS]IA|AIza|hf_|eyJ|-----)");
  return RE2::PartialMatch({json.data(), json.size()}, hints);
}

// After a key, or after a flag in a list of words.
bool value_follows(std::string_view text, std::string_view rest) {
  if (trim(rest).starts_with(':')) return true;
  if (!text.starts_with("--") || !trim(rest).starts_with(',')) return false;
  const std::string_view next = json::first_value(rest).raw();
  return !trim(rest.substr(next.data() + next.size() - rest.data())).starts_with(':');
}

bool names_a_credential(const std::string& key) {
  static const RE2 ending(std::string(kKeys) + "$");
  return RE2::PartialMatch(key, ending);
}

}  // namespace

std::string redact_text(std::string_view text) {
  std::string redacted(text);
  RE2::GlobalReplace(&redacted, shapes(), R"(\1\2[masked]\3)");
  return redacted;
}

bool looks_secret(const std::string& name, const std::string& value) {
  const std::string plain = lower(trim(value));
  // To mask one of these would garble the server's replies.
  if (plain.size() < Masker::kShortest ||
      has({"true", "false", "none", "null", "oauth", "basic", "bearer"}, plain))
    return false;
  const Strings parts = split(replace_all(lower(name), "-", "_"), '_');
  if (redact_text(value) != value || has(parts, "webhook")) return true;
  if (parts.empty() ||
      has({"url", "host", "endpoint", "mode", "type", "method", "limit", "tokens", "region"},
          parts.back()))
    return false;
  return std::any_of(parts.begin(), parts.end(), [](const std::string& part) {
    return has({"pat", "pass", "pwd", "auth", "dsn", "cookie", "bearer"}, part) ||
           part.ends_with("key") || contains(part, "token") || contains(part, "secret") ||
           contains(part, "passw") || contains(part, "credential") || part == "authorization";
  });
}

std::optional<std::string> redact_json(std::string_view json) {
  if (!may_hold_any(json)) return std::nullopt;
  std::string out;
  size_t copied = 0;
  const auto replace = [&](std::string_view token, std::string_view text) {
    const size_t start = token.data() - json.data();
    json::append_quoted(out.append(json.substr(copied, start - copied)), text);
    copied = start + token.size();
  };
  for (size_t at = 0; (at = json.find('"', std::max(at, copied))) != std::string_view::npos;) {
    const json::View token = json::first_value(json.substr(at));
    at += token.raw().size();
    const std::string text = token.text();
    if (RE2::PartialMatch(text, shapes())) replace(token.raw(), redact_text(text));
    if (!value_follows(text, json.substr(at)) || !names_a_credential(text)) continue;
    replace(json::first_value(json.substr(at)).raw(), "[masked]");
  }
  if (copied == 0) return std::nullopt;
  out.append(json.substr(copied));
  return out;
}

}  // namespace box::audit
