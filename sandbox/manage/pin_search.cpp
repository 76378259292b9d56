#include "sandbox/manage/pin_search.hpp"

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"

namespace box::sandbox {

PinSearch::PinSearch(const config::Invocation& given) {
  const config::Invocation invocation = named_server(given);
  if (lock_for(invocation))
    throw UsageError("this project has a lock, which stands in for its pins; run 'mcp-box lock'");
  server = profiles::Server::named(invocation.operands[0]).identity;
  const auto workspace = invocation.options.one(config::kRun.workspace);
  // The lock makes us wait for a sandbox that is just saving a change.
  const Fd lock = config::PinFile::lock();
  files = config::PinFile::all(problems);
  std::erase_if(files, [&](const config::PinFile& file) {
    const config::Owner& owner = file.owner();
    return owner.server != server ||
           (invocation.origin && owner.project != invocation.origin->file) ||
           invocation.options.one(config::kRun.name).value_or(owner.name) != owner.name ||
           (workspace && follow_links(user_path(*workspace, "--workspace")).end != owner.workspace);
  });
}

std::optional<PinChanges::Change> PinChanges::next() {
  const std::string fingerprint = config::PinFile::fingerprint_of_all();
  if (std::exchange(fingerprint_, fingerprint) != fingerprint) {
    Strings problems;
    unread_ = config::PinFile::all(problems);
    for (const std::string& problem : problems) {
      if (problems_.insert(problem).second) warn_(problem);
    }
  }
  while (!unread_.empty()) {
    Change change{unread_.back(), unread_.back().read()};
    unread_.pop_back();
    const policy::Offer& pending = change.pins.pending;
    if (std::exchange(given_[change.file.owner().key()], pending) != pending && !pending.empty())
      return change;
  }
  return std::nullopt;
}

void approve_pins(const config::PinFile& file, const policy::Offer& shown) {
  const Fd lock = config::PinFile::lock();
  file.update([&](policy::Pins& pins) { pins.approve(shown); });
}

}  // namespace box::sandbox
