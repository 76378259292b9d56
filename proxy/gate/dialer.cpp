#include "proxy/gate/dialer.hpp"

#include <sys/socket.h>

#include <algorithm>

#include "base/error.hpp"
#include "proxy/gate/sockets.hpp"

namespace box::proxy {
namespace {

using policy::Address;

constexpr Milliseconds kAttemptLimit{3000};
constexpr Milliseconds kLastAttemptLimit{30'000};
constexpr size_t kMaxProxyReply = 16384;
constexpr ptrdiff_t kMaxAddresses = 16;

}  // namespace

Dialer::Dialer(Loop& loop, const policy::NetworkAccess& access,
               const std::optional<WebProxy>& proxy, std::string host, uint16_t port,
               BeforeDialing before_dialing, std::function<void(Outcome)> on_done)
    : loop_(loop),
      access_(access),
      proxy_(proxy),
      host_(std::move(host)),
      port_(port),
      before_dialing_(std::move(before_dialing)),
      on_done_(std::move(on_done)),
      deadline_(loop, [this] { fail_attempt("timed out"); }) {
  loop.post(lifetime_, [this] { start(); });
}

void Dialer::start() {
  const std::vector<Address> known = access_.known_addresses(host_);
  const auto literal = Address::parse(host_);
  const bool is_outside =
      known.empty() || (literal && policy::scope_of(*literal) == policy::Scope::global);
  outcome_.is_by_proxy = is_outside && proxy_ && proxy_->serves(host_, port_);
  if (outcome_.is_by_proxy && !proxy_->problem.empty()) {
    fail_attempt(proxy_->problem);
  } else if (known.empty()) {
    resolve(host_, &Dialer::on_resolved);
  } else {
    on_resolved(known);
  }
}

void Dialer::resolve(const std::string& name, void (Dialer::*next)(const std::vector<Address>&)) {
  deadline_.start(kLastAttemptLimit);
  lookup_.emplace(loop_, name, [this, name, next](const Strings& texts, const std::string& error) {
    std::vector<Address> addresses;
    for (const std::string& text : texts) {
      if (const auto address = Address::parse(text)) addresses.push_back(*address);
    }
    outcome_.error = "can't resolve " + name + ": " + error;
    (this->*next)(addresses);
  });
}

void Dialer::on_resolved(const std::vector<Address>& addresses) {
  std::vector<Address> allowed;
  std::optional<policy::Refusal> refusal;
  for (const Address& address : addresses) {
    auto found = access_.check_address(host_, port_, address);
    if (!found) allowed.push_back(address);
    if (!refusal) refusal = std::move(found);
  }
  // A proxy may choose any of the addresses, so all must pass. If we know none, only it can judge.
  if (refusal && (allowed.empty() || outcome_.is_by_proxy)) {
    outcome_.refusal = std::move(refusal);
    finish();
  } else if (outcome_.is_by_proxy) {
    resolve(proxy_->host, &Dialer::dial_all);
  } else {
    dial_all(allowed);
  }
}

void Dialer::dial_all(const std::vector<Address>& addresses) {
  untried_.assign(addresses.begin(),
                  addresses.begin() + std::min(std::ssize(addresses), kMaxAddresses));
  Strings texts;
  for (const Address& address : untried_) texts.push_back(address.str());
  if (auto problem = before_dialing_(texts, outcome_.is_by_proxy)) {
    outcome_.error = std::move(*problem);
    untried_.clear();
  }
  dial_next();
}

void Dialer::dial_next() {
  while (!untried_.empty() && !outcome_.socket) {
    outcome_.address = untried_.front().str();
    outcome_.socket =
        start_connecting(untried_.front(), outcome_.is_by_proxy ? proxy_->port : port_);
    if (!outcome_.socket) outcome_.error = errno_text();
    untried_.pop_front();
  }
  if (!outcome_.socket) {
    finish();
    return;
  }
  deadline_.start(untried_.empty() ? kLastAttemptLimit : kAttemptLimit);
  watch_.emplace(loop_, outcome_.socket.get(), [this] { on_connected(); });
  watch_->wait(FdWatch::For::writing);
}

void Dialer::on_connected() {
  const int socket = outcome_.socket.get();
  if (const int error = socket_option(socket, SO_ERROR); error != 0) {
    fail_attempt(errno_text(error));
  } else if (outcome_.is_by_proxy) {
    const std::string request = proxy_->request(host_, port_);
    ::send(socket, request.data(), request.size(), 0);
    deadline_.start(kLastAttemptLimit);
    watch_.emplace(loop_, socket, [this] { on_proxy_reply(); });
    watch_->wait(FdWatch::For::reading);
  } else {
    finish();
  }
}

// Reads a byte at a time, since what follows the reply is the host's.
void Dialer::on_proxy_reply() {
  while (!proxy_reply_.ends_with("\r\n\r\n") && !proxy_reply_.ends_with("\n\n")) {
    char byte = 0;
    const ssize_t count = ::recv(outcome_.socket.get(), &byte, 1, 0);
    if (count < 0 && errno == EAGAIN) return;
    if (count <= 0 || proxy_reply_.size() > kMaxProxyReply) {
      fail_attempt("the proxy gave no answer");
      return;
    }
    proxy_reply_ += byte;
  }
  const std::string_view status = trim(cut(cut(proxy_reply_, '\n').first, ' ').second);
  if (status.starts_with('2')) {
    finish();
  } else {
    fail_attempt("the proxy answered " + std::string(head(status, 100)));
  }
}

void Dialer::fail_attempt(const std::string& error) {
  outcome_.error = error;
  lookup_.reset();
  watch_.reset();
  outcome_.socket.close();
  proxy_reply_.clear();
  dial_next();
}

void Dialer::finish() {
  deadline_.stop();
  watch_.reset();
  loop_.post(lifetime_, [this] {
    const auto tell = std::move(on_done_);  // It may destroy us.
    tell(std::move(outcome_));
  });
}

}  // namespace box::proxy
