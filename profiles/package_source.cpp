#include "profiles/package_source.hpp"

#include "base/error.hpp"
#include "base/text/text.hpp"
#include "profiles/npm_source.hpp"
#include "profiles/python_source.hpp"

namespace box::profiles {

PackageSource PackageSource::find(const std::string& runtime, const std::string& package,
                                  const Environment& environment, const Path& folder) {
  PackageSource source;
  try {
    source = runtime == "node" ? npm_source(package, environment, folder)
                               : python_source(package, environment);
  } catch (const UsageError& unreadable) {
    source.refusal = unreadable.what();
  }
  // A refused package must not find the image that was built from another source.
  source.fingerprint += source.refusal;
  return source;
}

bool is_web_url(std::string_view text) {
  return lower(text).starts_with("http://") || lower(text).starts_with("https://");
}

std::string without_credentials(std::string_view text) {
  std::string kept;
  for (size_t scheme = 0; (scheme = text.find("://")) != std::string_view::npos;) {
    kept += text.substr(0, scheme + 3);
    text.remove_prefix(scheme + 3);
    const size_t at_sign = text.substr(0, text.find_first_of("/ \t\n")).rfind('@');
    if (at_sign != std::string_view::npos) text.remove_prefix(at_sign + 1);
  }
  return kept.append(text);
}

std::string registry_identity(std::string_view url) {
  while (url.ends_with('/')) url.remove_suffix(1);
  return without_credentials(url);
}

}  // namespace box::profiles
