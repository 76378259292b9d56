#include "sandbox/manage/lock_draft.hpp"

#include "config/lock_file.hpp"
#include "tests/launcher/memory_backend.hpp"
#include "tests/temp_home.hpp"

namespace box::sandbox {
namespace {

// A project with an image "a" and a package "b". Both servers offer the one tool `tool`.
class ProjectToLock {
 public:
  ProjectToLock() {
    make_private_folder(file_.parent_path());
    rewrite_file(file_, "servers:\n  a: {server: 'docker://img'}\n  b: {server: 'npx://b'}\n");
    engine->package_version = "1.0.0";
    engine->server = [this](json::View message, launcher::MemoryContainer& container) {
      if (!message["id"]) return;
      const json::View method = message["method"];
      const std::string body =
          method.equals("initialize")
              ? R"("result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}})"
          : method.equals("tools/list") ? R"("result":{"tools":[{"name":")" + tool + R"("}]})"
                                        : R"("error":{"code":-32601,"message":"unknown"})";
      container.print(R"({"jsonrpc":"2.0","id":)" + std::string(message["id"].raw()) + "," + body +
                      "}");
    };
  }

  LockDraft draft(LockDraft::Mode mode, const Strings& names) const {
    config::Invocation given{.operands = names};
    given.options.add(config::kFileOption, file_);
    return LockDraft::make(given, mode, engine->factory());
  }

  // Writes the lock, and returns what it holds.
  std::map<std::string, config::LockedServer> lock(LockDraft::Mode mode,
                                                   const Strings& names) const {
    const LockDraft made = draft(mode, names);
    made.write();
    return config::Lock::read(made.file)->servers;
  }

  const std::shared_ptr<launcher::MemoryBackend> engine =
      std::make_shared<launcher::MemoryBackend>();
  std::string tool = "echo";

 private:
  const TempHome home_;
  const Path file_ = home_ / "project/mcp-box.yaml";
};

TEST_CASE("a lock holds an image's digests and tools, and a check finds what has changed") {
  using enum LockDraft::Mode;
  ProjectToLock project;
  CHECK(!project.draft(check, {}).before);
  CHECK(project.engine->built.empty());

  const Strings digests{"sha256:" + std::string(64, 'a')};
  project.engine->registry_digests = digests;
  const config::LockedServer locked = project.lock(lock, {"a"}).at("a");
  CHECK(locked.digests == digests);
  CHECK(locked.offers.begin()->second.definitions[policy::Kind::tool].contains("echo"));

  // The same image is now known to a second registry too.
  project.engine->registry_digests.push_back("sha256:" + std::string(64, 'b'));
  const LockDraft same = project.draft(check, {"a"});
  CHECK(same.before == same.after);
  project.tool = "other";
  CHECK_CONTAINS(project.draft(check, {"a"}).after, "other");
  project.engine->server = nullptr;
  CHECK_THROWS_AS(project.draft(lock, {"a"}), Failure);
}

TEST_CASE("a released lock passes a check as it is, and gains dependencies when it is written") {
  using enum LockDraft::Mode;
  ProjectToLock project;
  config::Lock released{project.lock(lock, {"b"})};
  released.servers["b"].recipe = "70e28ac39d18";
  released.servers["b"].dependencies = "";
  rewrite_file(project.draft(check, {"b"}).file, released.str());
  const LockDraft checked = project.draft(check, {"b"});
  CHECK(checked.before == checked.after);
  CHECK(project.lock(lock, {"b"}).at("b").dependencies == project.engine->package_dependencies);
}

TEST_CASE("a package keeps its locked version and dependencies until it is updated") {
  using enum LockDraft::Mode;
  ProjectToLock project;
  const auto& built = project.engine->built;
  CHECK(project.lock(lock, {}).at("b").version == "1.0.0");

  const std::string first = project.engine->package_dependencies;
  project.engine->package_dependencies = R"({"packages":{"c":2}})";
  CHECK(project.lock(lock, {"b"}).contains("a"));
  CHECK(built.back().server.typed == "npx://b@1.0.0");
  CHECK(built.back().server.options.dependencies == first);

  project.engine->package_version = "2.0.0";
  CHECK(project.lock(update, {"b"}).at("b").version == "2.0.0");
  CHECK(built.back().server.typed == "npx://b@2.0.0");
  CHECK(project.lock(lock, {"b"}).at("b").dependencies == project.engine->package_dependencies);
}

}  // namespace
}  // namespace box::sandbox
