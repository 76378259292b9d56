#include "sandbox/runtime/saved_grants.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace box::sandbox {

bool SavedGrants::refresh() {
  const std::string fingerprint = file_.fingerprint();
  if (std::exchange(fingerprint_, fingerprint) == fingerprint) return false;
  const policy::Grants before = std::exchange(grants_, {});
  try {
    grants_ = file_.read();
  } catch (const Error& error) {
    warn_(std::string("no grant applies, as ") + error.what());
  }
  record(before.allow, grants_.allow, "remove");
  record(before.never, grants_.never, "remove");
  record(grants_.allow, before.allow, "allow");
  record(grants_.never, before.never, "never");
  journal_.flush();
  return grants_ != before;
}

void SavedGrants::record(const std::vector<policy::HostRule>& rules,
                         const std::vector<policy::HostRule>& except, std::string_view change) {
  for (const policy::HostRule& rule : rules) {
    if (std::ranges::count(except, rule) == 0) journal_.grant(rule.host, rule.port, change);
  }
}

void SavedGrants::save(const std::function<void(policy::Grants&)>& change,
                       const Callback& on_saved) {
  const auto problem = std::make_shared<std::string>();
  const Callback work = [file = file_, change, problem] {
    try {
      file.update(change);
    } catch (const std::exception& error) {
      *problem = problem_of(error);
    }
  };
  const auto write = writes_.emplace(writes_.end());
  write->emplace(loop_, work, [this, write, problem, on_saved] {
    problem->empty() ? on_saved() : warn_("your answer holds only for this run, as " + *problem);
    writes_.erase(write);
  });
}

}  // namespace box::sandbox
