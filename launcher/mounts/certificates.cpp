#include "launcher/mounts/certificates.hpp"

#include "base/error.hpp"

namespace box::launcher {

std::string read_certificates(const Path& file) {
  constexpr std::string_view kBegin = "-----BEGIN CERTIFICATE-----";
  constexpr std::string_view kEnd = "-----END CERTIFICATE-----";
  const auto text = read_file(file);
  if (!text) throw UsageError("--ca-cert: " + file.string() + " does not exist; name a PEM file");
  // Only certificates: such a file can hold a private key too.
  std::string certificates;
  for (size_t start = 0, end = 0; (start = text->find(kBegin, end)) != std::string::npos;) {
    end = text->find(kEnd, start);
    if (end == std::string::npos) break;
    certificates.append(*text, start, end - start).append(kEnd).append("\n");
  }
  if (certificates.empty())
    throw UsageError("--ca-cert: " + file.string() + " holds no certificate; name a PEM file");
  return certificates;
}

std::string machine_roots() {
  for (const char* roots : {"/etc/ssl/certs/ca-certificates.crt",
                            "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}) {
    if (auto text = read_file(roots)) return std::move(*text);
  }
  return "";
}

const Strings& certificate_variables() {
  static const Strings names{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
                             "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"};
  return names;
}

std::string trusted_certificates(const Path& extra) {
  const std::string roots = machine_roots();
  return read_certificates(extra) + (read_file(extra) == roots ? "" : roots);
}

}  // namespace box::launcher
