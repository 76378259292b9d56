#include "sandbox/runtime/sandbox.hpp"

#include <fmt/format.h>

#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "launcher/mounts/certificates.hpp"
#include "launcher/mounts/git.hpp"
#include "sandbox/plan/plan_shell.hpp"
#include "sandbox/runtime/key_files.hpp"
#include "sandbox/runtime/tracker.hpp"

namespace box::sandbox {
namespace {

void add_secret(launcher::Spec& spec, Masker& masker, proxy::Keyring& keyring,
                const config::Secret& secret, const std::string& value) {
  if (value.empty())
    return say(spec.label +
               fmt::format("the optional secret {} has no value, so the server won't get it",
                           secret.name()));
  const std::string in_box = keyring.admit(secret.name(), value);
  if (in_box == value && keyring.binds(secret.name()))
    say(spec.label +
        fmt::format("the secret {} is too short or odd for a placeholder, so the box holds it",
                    secret.name()));
  spec.variables.push_back({secret.name(), in_box, true});
  // A placeholder looks like a key, so it is masked as one.
  if (in_box != value) masker.add(secret.name(), in_box);
  masker.add(secret.name(), value);
  if (Masker::is_distinctive(value)) return;
  say(spec.label +
      fmt::format("the secret {} is short or word-like, so it is masked in the log and on "
                  "stderr, but not in results",
                  secret.name()));
}

// A command may wait for the user, who should not be asked for a server that is not in use.
Masker read_secrets(const Plan& plan, launcher::Spec& spec, proxy::Keyring& keyring,
                    std::vector<config::Secret>& unread) {
  Masker masker;
  for (const config::Secret& secret : plan.secrets) {
    if (secret.command() && (plan.lifecycle.lazy || !plan.spec.label.empty())) {
      unread.push_back(secret);
      masker.add_name(secret.name());
    } else {
      add_secret(spec, masker, keyring, secret, secret.read());
    }
  }
  return masker;
}

}  // namespace

Sandbox::Sandbox(Loop& loop, Plan plan, const launcher::BackendFactory& backends)
    : loop_(loop),
      plan_(std::move(plan)),
      spec_(plan_.spec),
      backend_(backends(plan_.engine)),
      keyring_(plan_.policy.network.keys),
      masker_(read_secrets(plan_, spec_, keyring_, unread_secrets_)),
      writer_(loop, audit::Store(state_folder()).path_of(spec_.id), spec_.id, plan_.syncs_calls),
      flood_limiter_(loop, writer_),
      journal_(flood_limiter_, masker_, plan_.kept_arguments, plan_.kept_results),
      pins_(
          loop, {plan_.key(), plan_.owner()},
          [this](const std::string& problem) { say("warning: " + problem); },
          [this](policy::Offer& accepted) { upgrade_pinned_offer(plan_, accepted); }),
      questions_({[this] { return control_.has_watcher(); }, [this] { post_consent_change(); }}),
      permits_(loop, {plan_, journal_, masker_, questions_,
                      [this](const std::string& problem) { say("warning: " + problem); },
                      [this] { post_consent_change(); }}),
      control_(loop, spec_.id, questions_, [this] { permits_.refresh(); }) {
  journal_.start(plan_.describe(spec_.variables));
  if (const auto failure = journal_.flush()) throw Failure(*failure);
  // The image may have been built for another state folder.
  if (plan_.package_record && !plan_.package_record->is_saved()) plan_.package_record->save();
  if (plan_.tracking) {
    tracker_ = std::make_unique<Tracker>(loop, spec_, *plan_.tracking, journal_,
                                         [this](const std::string& text) { say(text); });
  }
  permits_.refresh();
  spec_.gate_ports = permits_.access().ports();
  for (const std::string& warning : plan_.warnings) say(warning);
  for (const std::string& warning : launcher::git_warnings(spec_)) say(warning);
  if (!plan_.policy.workspace.git_read_only && !plan_.workspace.empty()) {
    const auto identity = launcher::git_identity(plan_.workspace);
    spec_.variables.insert(spec_.variables.begin(), identity.begin(), identity.end());
  }
}

Sandbox::~Sandbox() = default;

void Sandbox::post_consent_change() {
  loop_.post_once(lifetime_, [this] {
    permits_.take_answers();
    control_.update();
    on_consent_change_();
  });
}

const config::Secret* Sandbox::unread_secret() const {
  return unread_secrets_.empty() ? nullptr : &unread_secrets_.front();
}

void Sandbox::take_secret(const Captured& output) {
  add_secret(spec_, masker_, keyring_, unread_secrets_.front(),
             unread_secrets_.front().value_in(output));
  unread_secrets_.erase(unread_secrets_.begin());
}

void Sandbox::prepare_decryption() {
  for (const launcher::Variable& variable : spec_.variables)
    keyring_.refuse_key_in(variable.value, "the variable " + variable.name);
  for (const std::string& argument : spec_.args) keyring_.refuse_key_in(argument, "an argument");
  for (const std::string& notice : hide_key_files(plan_, keyring_, spec_)) say(notice);
  const std::vector<policy::HostRule> hosts = plan_.policy.network.decrypted_hosts();
  if (terminator_ || hosts.empty()) return;
  terminator_ = std::make_unique<proxy::tls::Terminator>(
      hosts, spec_.certificates ? *spec_.certificates : launcher::machine_roots());
  spec_.certificates = std::make_shared<std::string>(terminator_->certificates_for_box());
}

void Sandbox::refuse_masks_of(const Strings& secrets) {
  for (const std::string& name : secrets) masker_.add_name(name);
}

void Sandbox::stop(const launcher::Ending& ending) {
  journal_.stop(ending.status, ending.reason, writer_.dropped());
  // A secret's digits in the hash would be chance, so this is not masked.
  box::say(spec_.label + journal_.flush().value_or(fmt::format("the log of {} has the head {}",
                                                               spec_.id, writer_.head())));
}

void Sandbox::say(std::string_view text) const {
  constexpr size_t kLongestText = 4096;
  box::say(spec_.label + std::string(head(masker_.for_terminal(text), kLongestText)));
}

}  // namespace box::sandbox
