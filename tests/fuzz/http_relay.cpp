// The input is what a box sends, then "~~~~", then what its host answers.

#include <algorithm>
#include <charconv>

#include "policy/http_path.hpp"
#include "policy/stack.hpp"
#include "proxy/gate/http/relay.hpp"
#include "tests/fuzz/support.hpp"

namespace box::fuzz {
namespace {

using namespace proxy::http;

constexpr const char* kKey = "tok_MadeUp0123456789";

class RequestList : public Observer {
 public:
  std::optional<policy::Refusal> begin(const audit::Request& request) override {
    lines.push_back(request.method + " " + request.path);
    return std::nullopt;
  }
  void end(unsigned /*status*/, std::string_view /*error*/) override { ++ended; }
  void refuse(const audit::Request& /*request*/, const policy::Refusal& /*refusal*/) override {}
  void advise(const std::string& /*advice*/) override {}

  Strings lines;
  size_t ended = 0;
};

// This second parser is as gullible as a server can be. Any CR or LF ends its lines, and it takes
// the first or the last header that looks like a length.
class GullibleParser {
 public:
  GullibleParser(std::string_view wire, bool takes_first)
      : rest_(wire), takes_first_(takes_first) {}

  Strings requests() {
    Strings found;
    while (!rest_.empty()) {
      const auto [method, after] = cut(line(), ' ');
      found.push_back(std::string(method) + " " +
                      std::string(after.substr(0, after.find_first_of("? "))));
      if (!skip_to_next_request()) break;
    }
    return found;
  }

 private:
  std::string_view line() {
    const std::string_view text = rest_.substr(0, rest_.find_first_of("\r\n"));
    skip(text.size());
    skip(rest_.starts_with("\r\n") ? 2 : 1);
    return text;
  }

  void skip(uint64_t count) { rest_.remove_prefix(std::min<uint64_t>(count, rest_.size())); }

  static uint64_t number(std::string_view text, int base) {
    uint64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value, base);
    return value;
  }

  // Returns false after an upgrade, where the rest is no longer HTTP.
  bool skip_to_next_request() {
    std::optional<std::string> length;
    for (std::string_view field; !(field = line()).empty();) {
      const std::string name = replace_all(lower(trim(cut(field, ':').first)), "_", "-");
      if (name == "upgrade") return false;
      if (name == "host") require(contains(lower(field), "a.test"), "a request is for its host");
      if (length && takes_first_) continue;
      if (name == "content-length") length = trim(cut(field, ':').second);
      if (name == "transfer-encoding") length = "chunked";
    }
    if (length != "chunked") skip(number(length.value_or("0"), 10));
    for (uint64_t size = length == "chunked" ? 1 : 0; size > 0; line())
      skip(size = number(line(), 16));
    return true;
  }

  std::string_view rest_;
  bool takes_first_;
};

const policy::HttpRules& rules() {
  static const policy::HttpRules kRules = [] {
    policy::Stack stack({});
    stack.apply(yaml::Node::parse("network: {http: [{host: a.test, paths: ['/a/**']}]}", "p"), "p",
                {});
    return stack.policy().network.http;
  }();
  return kRules;
}

}  // namespace

void run(std::string_view input) {
  static proxy::Keyring keyring({{"KEY", {"a.test"}}});
  static const std::string placeholder = keyring.admit("KEY", kKey);
  const size_t mark = std::min(input.find("~~~~"), input.size());
  const std::string requests = replace_all(input.substr(0, mark), "$P", placeholder);
  std::string answers = replace_all(input.substr(std::min(mark + 4, input.size())), "$K", kKey);
  const size_t step = 1 + input.size() % 61;
  RequestList seen;
  Buffers box;
  Buffers host;
  {
    Relay relay({"a.test", 443, true}, rules(), keyring, seen);
    const auto pass_all = [&] {
      while (relay.pass(box, host)) {
        require(!contains(box.to_send, kKey), "the box never gets the key");
        box.to_send.clear();
      }
    };
    for (size_t at = 0; at < requests.size(); at += step) {
      box.received += requests.substr(at, step);
      pass_all();
    }
    // Each later request gets an empty answer.
    for (size_t at = 0; at < answers.size() && relay.state() == Relay::State::open; at += step) {
      host.received += answers.substr(at, step);
      pass_all();
    }
    for (size_t count = 0; answers.empty() && count < seen.lines.size(); ++count) {
      host.received += "HTTP/1.1 204 OK\r\n\r\n";
      pass_all();
    }
  }
  require(seen.ended == seen.lines.size(), "each request is recorded once");
  for (const bool takes_first : {true, false}) {
    Strings read = GullibleParser(host.to_send, takes_first).requests();
    require(read.size() <= seen.lines.size() &&
                std::equal(read.begin(), read.end(), seen.lines.begin()),
            "another parser finds only the requests that were judged");
  }
  for (const std::string& line : seen.lines) {
    const std::string path = policy::normal_path(percent_decoded(cut(line, ' ').second));
    require(path == "/a" || path.starts_with("/a/"), "no reading of a path leaves the rule");
  }
}

}  // namespace box::fuzz
