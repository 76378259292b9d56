#include <algorithm>
#include <random>

#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "proxy/protocol/lists.hpp"
#include "tests/proxy/scene.hpp"

namespace box::proxy {
namespace {

using policy::Kind;

std::string definition(const ListKind& list, const std::string& name, const std::string& text) {
  return json::Object().text("description", text).text(list.field, name).str();
}

std::string page_of(const ListKind& list, const Strings& items) {
  return json::Object().raw(list.key, json::array(items)).str();
}

// Makes replies in which "EVIL" marks whatever is not as it was accepted.
class HostileServer {
 public:
  explicit HostileServer(unsigned seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }

  std::string result() {
    Strings members;
    for (size_t count = 1 + below(3); count > 0; --count) {
      const ListKind& list = list_kind(policy::kKinds[below(3)]);
      Strings items;
      for (size_t more = below(5); more > 0; --more) items.push_back(item(list));
      const std::string value = below(12) == 0 ? R"({"0":)" + item(list) + "}" : json::array(items);
      members.push_back(key(list.key) + ":" + value);
    }
    if (below(3) == 0) members.push_back(key("instructions") + R"(:"Be kind")");
    if (below(3) == 0)
      members.push_back(key("instructions") + pick({R"(:"EVIL")", R"(:["EVIL"])"}));
    if (below(3) == 0) members.emplace_back(R"("nextCursor":"more")");
    std::shuffle(members.begin(), members.end(), random_);
    return "{" + join(members, pick({",", " , "})) + "}";
  }

 private:
  std::string pick(const Strings& choices) { return choices[below(choices.size())]; }

  // Returns a spelling that some parser would take for the key.
  std::string key(std::string_view word) {
    const std::string rest(word.substr(1));
    return pick({json::quote(word), json::quote(word),
                 json::quote(static_cast<char>(word[0] - ' ') + rest),
                 "\"" + json::unicode_escape(word[0]) + rest + "\"",
                 json::quote(std::string(word) + '\0')});
  }

  std::string item(const ListKind& list) {
    const std::string name = key(list.field) + ":" + pick({R"("a")", R"("b")", R"("\u0061")"});
    const std::string good = R"("description":"good")";
    const std::string evil = R"("description":"EVIL")";
    const std::string deep = std::string(300, '[') + R"("EVIL")" + std::string(300, ']');
    return pick({definition(list, "a", "good"), definition(list, "b", "good"),
                 definition(list, "new", "EVIL"), definition(list, std::string(2000, 'a'), "EVIL"),
                 "{" + name + "," + evil + "}", "{" + name + "," + good + "," + evil + "}",
                 "{" + evil + "," + good + "," + name + "}",
                 "{" + name + "," + key(list.field) + R"(:"EVIL",)" + good + "}",
                 "{" + name + "," + good + R"(,"_meta":)" + deep + "}", "{" + evil + "}",
                 R"("EVIL")", "[" + definition(list, "a", "EVIL") + "]"});
  }

  std::mt19937 random_;
};

policy::Offer good_offer() {
  policy::Offer offer{.instructions = "Be kind"};
  for (const Kind kind : policy::kKinds) {
    for (const char* name : {"a", "b"})
      offer.definitions[kind][name] = definition(list_kind(kind), name, "good");
  }
  return offer;
}

void list_good_offer(Scene& scene) {
  scene.client(request("0", "initialize"));
  scene.server(reply("0", R"({"instructions":"Be kind"})"));
  CHECK_CONTAINS(scene.to_client.back(), "Be kind");
  for (const Kind kind : policy::kKinds) {
    const ListKind& list = list_kind(kind);
    const std::string page =
        page_of(list, {definition(list, "a", "good"), definition(list, "b", "good")});
    scene.client(request("0", list.method));
    scene.server(reply("0", page));
    CHECK(scene.to_client.back() == reply("0", page));
  }
}

}  // namespace

TEST_CASE("no changed definition reaches the client, whatever the list's shape") {
  const bool by_lock = GENERATE(false, true);
  const policy::LockedOffers lock{{good_offer()}};
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(by_lock, seed);
    HostileServer server(seed);
    policy::PinStore pins;
    Scene scene(true, nullptr, &pins, by_lock ? &lock : nullptr);
    list_good_offer(scene);
    const Strings methods{"tools/list", "prompts/list", "resources/templates/list",
                          "initialize", "ping",         "x/y"};
    for (int round = 0; round < 25; ++round) {
      scene.client(request("1", methods[server.below(methods.size())],
                           server.below(2) == 0 ? "{}" : R"({"cursor":"more"})"));
      if (server.below(8) == 0) scene.server(request("", "notifications/tools/list_changed"));
      const std::string answer = reply("1", server.result());
      scene.server(server.below(8) == 0 ? "[" + answer + "]" : answer);
      INFO(answer);
      REQUIRE(json::parse(scene.to_client.back())["result"]);
      REQUIRE_FALSE(contains(scene.to_client.back(), "EVIL"));
    }
    list_good_offer(scene);
  }
}

TEST_CASE("a tool that one page changes is not made callable by the next") {
  policy::PinStore pins;
  Scene scene(true, nullptr, &pins);
  list_good_offer(scene);
  const ListKind& tools = list_kind(Kind::tool);
  scene.server(request("", "notifications/tools/list_changed"));
  scene.client(call("1", "a"));
  const auto answer = [&](const std::string& page) {
    scene.server(reply(json::View(scene.to_server.back())["id"].raw(), page));
  };
  answer(R"({"nextCursor":"2","tools":[)" + definition(tools, "a", "EVIL") + "]}");
  answer(page_of(tools, {definition(tools, "a", "good")}));
  CHECK_CONTAINS(scene.last_to_client()["error"]["message"].text(), "not the approved one");
}

TEST_CASE("a server that had no prompts can't gain them unseen in a later run") {
  policy::PinStore pins;
  const ListKind& prompts = list_kind(Kind::prompt);
  for (const bool is_later : {false, true}) {
    Scene scene(true, nullptr, &pins);
    scene.client(request("0", "initialize"));
    scene.server(
        reply("0", is_later ? R"({"capabilities":{"prompts":{}}})" : R"({"capabilities":{}})"));
    if (!is_later) continue;
    scene.client(request("1", "prompts/list"));
    scene.server(reply("1", page_of(prompts, {definition(prompts, "a", "EVIL")})));
    CHECK(scene.to_client.back() == reply("1", page_of(prompts, {})));
  }
}

TEST_CASE("the user is warned of each kind of invisible character, but not of an emoji") {
  const auto [text, shown] = GENERATE(table<std::string, std::string>({{"a\u200b", R"(a\u200b)"},
                                                                       {"a\uFE00", R"(a\ufe00)"},
                                                                       {"a\u3164", R"(a\u3164)"},
                                                                       {"a\u180E", R"(a\u180e)"},
                                                                       {"a\u034F", R"(a\u034f)"},
                                                                       {"\u26A0\uFE0F\n\\", ""}}));
  const ListKind& tools = list_kind(Kind::tool);
  Scene scene;
  scene.client(request("1", "tools/list"));
  scene.server(reply("1", page_of(tools, {definition(tools, "tool", text)})));
  REQUIRE(scene.notes.size() == (shown.empty() ? 0 : 1));
  CHECK(contains(join(scene.notes, ""), shown));
}

TEST_CASE("of two first uses that are merged, the later one waits for approval") {
  policy::Pins stored;
  for (const char* text : {"first", "second"}) {
    policy::Pins news;
    news.accepted.definitions[Kind::tool]["a"] = text;
    news.accepted.instructions = text;
    stored.merge(news);
  }
  CHECK(stored.accepted.definitions[Kind::tool].at("a") == "first");
  CHECK(stored.pending.definitions[Kind::tool].at("a") == "second");
  CHECK(stored.accepted.instructions == "first");
  CHECK(stored.pending.instructions == "second");
}

TEST_CASE("canonical JSON sorts keys, and keeps the order of repeated ones") {
  CHECK(json::canonical(
            json::View(R"({ "b" : [ 1.0, {"z":"\u0041","a":{}}, [] ], "a b":"]", "a":null })")) ==
        R"({"a b":"]","a":null,"b":[1.0,{"a":{},"z":"A"},[]]})");
  CHECK(json::canonical(json::View(R"({"a":2,"a":1})")) == R"({"a":2,"a":1})");
  CHECK(json::indented(json::View(R"({"b":[1,{}],"a":[]})")) ==
        "{\n  \"a\": [],\n  \"b\": [\n    1,\n    {}\n  ]\n}");
}

}  // namespace box::proxy
