#include <fmt/format.h>
#include <zlib.h>

#include "policy/stack.hpp"
#include "proxy/gate/http/relay.hpp"
#include "tests/support.hpp"

namespace box::proxy::http {
namespace {

constexpr const char* kRealKey = "tok_MadeUp0123456789";

std::string with_crlf(std::string_view text) {
  return replace_all(text, "|", "\r\n");
}

std::string deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  compress(reinterpret_cast<Bytef*>(bytes.data()), &size,
           reinterpret_cast<const Bytef*>(text.data()), text.size());
  return bytes.substr(0, size);
}

// Joins the chunks of a message's body.
std::string body_of(std::string_view message,
                    MessageReader::Kind kind = MessageReader::Kind::response) {
  const auto reader = MessageReader::make(kind);
  Head head;
  REQUIRE(reader->read_head(message, head));
  std::string body;
  for (std::string_view piece; !(piece = reader->read_body(message)).empty();) body += piece;
  CHECK(reader->is_done());
  return body;
}

// A relay to a.test. In its texts, "|" is a line's end, "$P" the placeholder and "$K" the key.
class RelayScene : public Observer {
 public:
  struct Setup {
    size_t step = 1;  // Bytes arrive in pieces of this size.
    bool may_carry_keys = true;
    bool is_everywhere = false;
    std::string rules = "[]";
  };

  explicit RelayScene(const Setup& setup)
      : step_(setup.step),
        keyring_({{"KEY", {"a.test"}, setup.is_everywhere, setup.is_everywhere}}),
        placeholder_(keyring_.admit("KEY", kRealKey)) {
    stack_.apply(yaml::Node::parse("network: {http: " + setup.rules + "}", "p"), "p", {});
    relay.emplace(Origin{"a.test", 443, setup.may_carry_keys}, stack_.policy().network.http,
                  keyring_, *this);
  }
  ~RelayScene() override { relay.reset(); }

  std::string filled(std::string_view text) const {
    return replace_all(replace_all(with_crlf(text), "$P", placeholder_), "$K", kRealKey);
  }
  // Each of these returns what the other side gets.
  std::string from_box(std::string_view text) { return feed(box, filled(text), host); }
  std::string from_host(std::string_view text, std::string_view raw = "") {
    return feed(host, filled(text).append(raw), box);
  }

  std::optional<policy::Refusal> begin(const audit::Request& request) override {
    heard.push_back(request.method + " " + request.path);
    return veto;
  }
  void end(unsigned status, std::string_view) override { heard.push_back(std::to_string(status)); }
  void refuse(const audit::Request&, const policy::Refusal& refusal) override {
    heard.push_back(refusal.rule);
  }
  void advise(const std::string& advice) override { heard.push_back(advice); }

  Strings heard;
  std::optional<policy::Refusal> veto;
  Buffers box;
  Buffers host;
  std::optional<Relay> relay;

 private:
  std::string feed(Buffers& from, const std::string& bytes, Buffers& to) {
    std::string got;
    for (size_t at = 0; at <= bytes.size(); at += step_) {
      from.received += bytes.substr(at, step_);
      while (relay->pass(box, host) || !to.to_send.empty()) {
        if (to.to_send.size() > 2 * Relay::kFullBytes) FAIL("a buffer has outgrown its limit");
        got += std::exchange(to.to_send, "");
      }
    }
    return got;
  }

  size_t step_;
  policy::Stack stack_{{}};
  Keyring keyring_;
  std::string placeholder_;
};

constexpr const char* kPlainGet = "GET / HTTP/1.1|Host: a.test||";

TEST_CASE("a key goes into headers only, and comes back as its placeholder") {
  RelayScene scene({.step = GENERATE(size_t{1}, 7U, 4096U)});
  for (int round = 0; round < 2; ++round) {
    CHECK(scene.from_box("POST /$P?k=$P HTTP/1.1|Host: a.test|X-Key: a $P|Content-Length: 20|"
                         "Accept-Encoding: br, gzip|Upgrade: h2c||$P") ==
          scene.filled("POST /$P?k=$P HTTP/1.1|Host: a.test|X-Key: a $K|Content-Length: 20|"
                       "Accept-Encoding: gzip||$P"));
    CHECK(scene.from_host("HTTP/1.1 100 Continue|X: $K||HTTP/1.1 200 $K|Content-Length: 21||=$K") ==
          scene.filled("HTTP/1.1 100 Continue|X: $P||HTTP/1.1 200 $P|Content-Length: 21||=$P"));
  }
  CHECK(scene.heard == split(scene.filled("POST /$P,200,POST /$P,200"), ','));
  CHECK(scene.relay->state() == Relay::State::open);
}

TEST_CASE("a key goes into the query and a chunked body where that was asked for") {
  RelayScene scene({.step = GENERATE(size_t{1}, 4096U), .is_everywhere = true});
  const std::string split_up = scene.filled("$P").insert(10, "\r\na;x=y\r\n");
  const std::string sent =
      scene.from_box("POST /$P?k=$P HTTP/1.1|Host: a.test|Transfer-Encoding: chunked||a|" +
                     split_up + "|0|T: $P||");
  CHECK(sent.starts_with(scene.filled("POST /$P?k=$K ")));
  CHECK(sent.ends_with(with_crlf("|0||")));
  CHECK(body_of(sent, MessageReader::Kind::request) == kRealKey);
}

TEST_CASE("a rejected request gets advice if its placeholder was not replaced") {
  RelayScene scene({});
  scene.from_box("GET /?k=$P HTTP/1.1|Host: a.test||");
  scene.from_host("HTTP/1.1 401 No|Content-Length: 0||");
  CHECK_CONTAINS(scene.heard.back(), "--secret-in KEY=query");
}

TEST_CASE("a request that could be read in two ways never goes out") {
  for (const std::string& request :
       Strings{"POST / HTTP/1.1|Host: a.test|Content-Length: 4|Transfer-Encoding: chunked||",
               "POST / HTTP/1.1|Host: a.test|Transfer-Encoding: chunked|Content-Length: 4||",
               "POST / HTTP/1.1|Host: a.test|Content-Length: 4|Content-Length: 4||",
               "POST / HTTP/1.1|Host: a.test|Content-Length: 4, 4||",
               "POST / HTTP/1.1|Host: a.test|Content-Length: +4||",
               "POST / HTTP/1.1|Host: a.test|Content-Length : 4||",
               "POST / HTTP/1.1|Host: a.test|Content_Length: 4||",
               "POST / HTTP/1.1|Host: a.test|Transfer-Encoding: identity||",
               "POST / HTTP/1.1|Host: a.test|Transfer-Encoding: gzip, chunked||",
               "POST / HTTP/1.0|Host: a.test|Transfer-Encoding: chunked||",
               "POST / HTTP/1.1|Host: a.test|Connection: Content-Length|Content-Length: 4||",
               "GET / HTTP/1.1|Host: a.test|X: a| Content-Length: 4||",
               "GET / HTTP/1.1|Host: a.test|X: a\nContent-Length: 4||",
               "GET / HTTP/1.1|Host: a.test|X: a\rb||",
               "GET / HTTP/1.1|Host: b.test||",
               "GET / HTTP/1.1|Host: a.test:8443||",
               "GET / HTTP/1.1|Host: a.test@b.test||",
               "GET / HTTP/1.1|Host: a.test|Host: b.test||",
               "GET / HTTP/1.1||",
               "GET https://b.test/ HTTP/1.1|Host: a.test||",
               "GET /a#b HTTP/1.1|Host: a.test||",
               "get / HTTP/1.1|Host: a.test||",
               "CONNECT b.test:443 HTTP/1.1|Host: a.test||",
               "GET / HTTP/1.1|Host: a.test|" + join(Strings(600, "a:|"), "") + "|",
               "PRI * HTTP/2.0||SM||",
               "GET / HTTP/1.1|Host: a.test|X: " + std::string(kMaxHeadBytes, 'x') + "||"}) {
    for (const size_t step : {request.size() > 999 ? size_t{999} : 1, request.size() * 2}) {
      CAPTURE(request.substr(0, 99), step);
      RelayScene scene({.step = step});
      CHECK(scene.from_box(request).empty());
      CHECK(scene.box.to_send.starts_with("HTTP/1.1 400 "));
      CHECK(scene.heard == Strings{kUnreadableRule});
    }
  }
}

TEST_CASE("plain HTTP to another machine gets no key") {
  RelayScene scene({.may_carry_keys = false, .is_everywhere = true});
  CHECK(scene.from_box("POST / HTTP/1.1|Host: a.test|Content-Length: 20||$P")
            .ends_with(scene.filled("$P")));
  scene.from_host("HTTP/1.1 204 OK||");
  CHECK(scene
            .from_box(
                GENERATE("GET / HTTP/1.1|Host: a.test|X: $P||", "GET /?$P HTTP/1.1|Host: a.test||"))
            .empty());
  CHECK(scene.heard.back() == kCleartextRule);
}

TEST_CASE("the host gets the path that the rules saw, and nothing that they refuse") {
  RelayScene scene({.step = 4096, .rules = "[{host: a.test, methods: [GET], paths: ['/a/**']}]"});
  const std::string second = GENERATE(
      "DELETE /a HTTP/1.1|", "GET /a/../b HTTP/1.1|", "GET /a?_method=DELETE HTTP/1.1|",
      "GET /a HTTP/1.1|X-HTTP-Method-Override: DELETE|", "GET /a HTTP/1.1|Upgrade: websocket|");
  CHECK(scene.from_box("GET /b/../%61/x?q=/../%61 HTTP/1.1|Host: a.test||" + second +
                       "Host: a.test||") ==
        with_crlf("GET /a/x?q=/../%61 HTTP/1.1|Host: a.test|Accept-Encoding: identity||"));
  CHECK(scene.from_host("HTTP/1.1 204 OK||")
            .starts_with(with_crlf("HTTP/1.1 204 OK||HTTP/1.1 403 ")));
  CHECK(scene.host.to_send.empty());
  CHECK(scene.heard == Strings{"GET /a/x", "204", policy::kHttpRule});
}

TEST_CASE("a request that can't be recorded does not go out") {
  RelayScene scene({});
  scene.veto = {"audit", "the disk is full"};
  CHECK(scene.from_box(kPlainGet).empty());
  CHECK_CONTAINS(scene.box.to_send, "the disk is full");
}

TEST_CASE("a compressed response is decoded in bounded steps, and searched") {
  RelayScene scene({.step = GENERATE(size_t{1}, 4096U)});
  scene.from_box(kPlainGet);
  const std::string padding(size_t{32} * 1024 * 20 - 5, '.');
  const std::string body = deflated(padding + kRealKey);
  const std::string got = scene.from_host(
      fmt::format("HTTP/1.1 200 OK|Content-Encoding: deflate|Content-Length: {}||", body.size()),
      body);
  CHECK(got.starts_with(with_crlf("HTTP/1.1 200 OK|Transfer-Encoding: chunked||")));
  CHECK((body_of(got) == padding + scene.filled("$P")));
  CHECK(scene.relay->state() == Relay::State::open);
}

TEST_CASE("a response in which a key could hide is withheld") {
  RelayScene scene({});
  scene.from_box(kPlainGet);
  const std::string got = scene.from_host(GENERATE(
      "HTTP/1.1 200 OK|Content-Encoding: br||$K",
      "HTTP/1.1 200 OK|Content-Encoding: gzip, gzip||$K",
      "HTTP/1.1 206 OK|Content-Encoding: gzip||$K", "HTTP/1.1 200 OK|Transfer-Encoding: gzip||$K",
      "HTTP/1.1 101 OK|Upgrade: websocket||$K", "$K||"));
  CHECK(got.starts_with("HTTP/1.1 502 "));
  CHECK(!contains(got, kRealKey));
  CHECK(scene.heard == Strings{"GET /", "0", kUnreadableRule});
}

TEST_CASE("a response ends as its framing says") {
  RelayScene scene({});
  SECTION("an answer to HEAD has no body") {
    scene.from_box("HEAD / HTTP/1.1|Host: a.test||");
    CHECK(scene.from_host("HTTP/1.1 200 OK|Content-Length: 9||") ==
          with_crlf("HTTP/1.1 200 OK|Content-Length: 9||"));
    CHECK(!scene.from_box(kPlainGet).empty());
  }
  SECTION("a body may end with the connection") {
    scene.from_box(kPlainGet);
    CHECK(scene.from_host("HTTP/1.0 200 OK||$K end").ends_with(scene.filled("$P ")));
    scene.host.has_ended = true;
    CHECK(scene.from_host("") == "end");
    CHECK(scene.relay->error().empty());
  }
  SECTION("such a body is not taken for whole after a reset") {
    scene.from_box(kPlainGet);
    scene.from_host("HTTP/1.0 200 OK||part");
    scene.host.has_ended = scene.host.was_reset = true;
    CHECK(scene.from_host("").empty());
    CHECK(scene.relay->state() == Relay::State::broken);
  }
  SECTION("a body that is cut short is never completed") {
    scene.from_box(kPlainGet);
    scene.from_host("HTTP/1.1 200 OK|Transfer-Encoding: chunked||14|tok_MadeUp");
    scene.host.has_ended = true;
    CHECK(scene.from_host("").empty());
    CHECK(!scene.relay->error().empty());
  }
  SECTION("an early answer ends the connection, once the request is whole") {
    scene.from_box("PUT / HTTP/1.1|Host: a.test|Content-Length: 4||ab");
    CHECK_CONTAINS(scene.from_host("HTTP/1.1 200 OK|Content-Length: 0||"), "Connection: close");
    CHECK(scene.from_box(std::string("cd") + kPlainGet) == "cd");
    CHECK(scene.relay->state() == Relay::State::closing);
  }
  SECTION("a spare line end and a bare status are harmless") {
    CHECK(scene.from_box(std::string("|") + kPlainGet).starts_with("GET / "));
    CHECK(scene.from_host("HTTP/1.1 200|Content-Length: 1||.")
              .ends_with(with_crlf("|Content-Length: 1||.")));
  }
}

TEST_CASE("a WebSocket's messages are searched across their frames") {
  RelayScene scene({.step = 4096});
  CHECK(scene.from_box(
            "GET / HTTP/1.1|Host: a.test|Upgrade: websocket|Sec-WebSocket-Extensions: x||early") ==
        with_crlf("GET / HTTP/1.1|Host: a.test|Upgrade: websocket|Accept-Encoding: identity||"));
  scene.from_host("HTTP/1.1 101 OK|Upgrade: websocket||");
  CHECK(scene.from_box("!") == "early!");
  CHECK(scene.from_host("\x01\x0C< tok_MadeUp\x89\x14$K\x80\x0B"
                        "0123456789>") == scene.filled("\x01\x02< \x89\x14$P\x80\x15$P>"));
  CHECK(scene.from_host("\xC1\x01x").empty());
  CHECK(scene.relay->state() == Relay::State::broken);
}

}  // namespace
}  // namespace box::proxy::http
