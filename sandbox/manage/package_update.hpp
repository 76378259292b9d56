#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/invocation.hpp"
#include "config/package_record.hpp"
#include "launcher/backend.hpp"
#include "sandbox/plan/trial_result.hpp"

// These are the steps of `mcp-box update`. Each blocks, and throws an Error.
namespace box::sandbox {

// Describes a package server whose image is built.
struct InstalledPackage {
  config::PackageRecord record;
  std::string version;
  Strings names;                 // It has run under these names.
  std::set<std::string> owners;  // These are the keys of those runs' pins.
  std::string last_start;        // This is the `start` record of its newest run, if it has run.
};

// Returns the packages that are named, by package or by an entry's name, or else all. Of `given` it
// reads the operands and --engine.
std::vector<InstalledPackage> installed_packages(const config::Invocation& given,
                                                 const launcher::BackendFactory& backends);

// Compares the numbers that two versions begin with, as in 1.10.0 and 1.9.2.
bool is_older_version(std::string_view one, std::string_view other);

// Tries out another version of one package, in an image that no entry uses until it is taken.
class PackageUpdate {
 public:
  PackageUpdate(InstalledPackage package, const config::Options& options,
                launcher::BackendFactory backends);
  PackageUpdate(const PackageUpdate&) = delete;
  PackageUpdate& operator=(const PackageUpdate&) = delete;
  // This removes the image that was only tried.
  ~PackageUpdate();

  // Returns true if the entry names one exact version, which no update can change.
  bool is_held() const;
  // Returns the newest version that the entry allows, or for one that is held the newest of all.
  std::string find_version() const;

  // Builds that version, and has both list their tools. They get no network, file or key.
  void try_version(const std::string& version);
  const TrialResult& before() const { return before_; }
  const TrialResult& after() const { return after_; }
  // Gives the entry the new image from its next start on, and accepts the changes in its pins.
  void take();

 private:
  TrialResult list_tools_of(config::Invocation server) const;
  void accept_in_pins() const;

  InstalledPackage package_;
  launcher::BackendFactory backends_;
  config::Invocation current_;
  std::shared_ptr<launcher::Backend> backend_;
  std::string new_image_;
  bool owns_new_image_ = false;
  TrialResult before_;
  TrialResult after_;
};

}  // namespace box::sandbox
