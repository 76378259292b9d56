#pragma once

#include <memory>
#include <string>

#include "audit/write/flood_limiter.hpp"
#include "audit/write/journal.hpp"
#include "audit/write/writer.hpp"
#include "config/saved_pins.hpp"
#include "launcher/backend.hpp"
#include "proxy/gate/keys/keyring.hpp"
#include "proxy/gate/tls/terminator.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/runtime/control_port.hpp"
#include "sandbox/runtime/host_permits.hpp"

namespace box::sandbox {

class Tracker;

// One run of one server: one id, one policy and one log. It owns what lasts from one container to
// the next; a Launch owns each container.
class Sandbox {
 public:
  // Reads the secrets and writes the `start` record, or throws. A secret's command is left for the
  // first launch if the sandbox is lazy or one of several.
  Sandbox(Loop& loop, Plan plan, const launcher::BackendFactory& backends);
  ~Sandbox();

  // Returns the next secret whose command has yet to run, or null.
  const config::Secret* unread_secret() const;
  // Takes that command's output. Throws an Error if it holds no secret.
  void take_secret(const Captured& output);
  // Readies the spec for a box whose connections the gate decrypts, if the policy asks for that.
  // Call it once every secret has been read. Throws an Error if the box would hold a bound key.
  void prepare_decryption();
  // Calls that carry the mask of one of these secrets are refused, as with the sandbox's own.
  void refuse_masks_of(const Strings& secrets);
  // The callback runs after a question or the allowed hosts have changed.
  void set_on_consent_change(Callback callback) { on_consent_change_ = std::move(callback); }
  // Writes the `stop` record.
  void stop(const launcher::Ending& ending);
  // Tells the user, with secrets masked, and names this sandbox if it is one of several.
  void say(std::string_view text) const;

  const Plan& plan() const { return plan_; }
  // Returns the plan's spec, with the secrets and with what earlier launches found to guard.
  launcher::Spec& spec() { return spec_; }
  launcher::Backend& backend() { return *backend_; }
  const Masker& masker() const { return masker_; }
  const proxy::Keyring& keyring() const { return keyring_; }
  // Returns null if the gate decrypts nothing.
  proxy::tls::Terminator* terminator() { return terminator_.get(); }
  audit::Journal& journal() { return journal_; }
  // Returns null unless the workspace is tracked.
  Tracker* tracker() { return tracker_.get(); }
  policy::PinStore& pins() { return pins_; }
  proxy::Questions& questions() { return questions_; }
  HostPermits& permits() { return permits_; }

 private:
  void post_consent_change();

  Loop& loop_;
  const Plan plan_;
  launcher::Spec spec_;
  std::shared_ptr<launcher::Backend> backend_;
  std::vector<config::Secret> unread_secrets_;
  proxy::Keyring keyring_;
  std::unique_ptr<proxy::tls::Terminator> terminator_;
  Masker masker_;
  audit::Writer writer_;
  audit::FloodLimiter flood_limiter_;
  audit::Journal journal_;
  config::SavedPins pins_;
  proxy::Questions questions_;
  HostPermits permits_;
  ControlPort control_;
  std::unique_ptr<Tracker> tracker_;
  Callback on_consent_change_ = [] {};
  Lifetime lifetime_;
};

}  // namespace box::sandbox
