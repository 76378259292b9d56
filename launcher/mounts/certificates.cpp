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

std::string trusted_certificates(const Path& extra) {
  std::string bundle = read_certificates(extra);
  for (const char* roots : {"/etc/ssl/certs/ca-certificates.crt",
                            "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}) {
    if (const auto text = read_file(roots)) return extra == roots ? bundle : bundle + *text;
  }
  return bundle;
}

}  // namespace box::launcher
