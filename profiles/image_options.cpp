#include "profiles/image_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "profiles/package.hpp"

namespace box::profiles {
namespace {

void require_option(bool is_valid, const char* flag, const std::string& value,
                    std::string_view wanted) {
  if (!is_valid) throw UsageError(fmt::format("{}: '{}' is not {}", flag, value, wanted));
}

bool starts_with_word(std::string_view text) {
  return !text.empty() && is_made_of(text.substr(0, 1), "");
}

// apt would take a name that ends in "-" as an order to remove the package.
bool is_debian_package(const std::string& text) {
  const auto [name, version] = cut(text, '=');
  return starts_with_word(name) && is_made_of(name, "+.-") && lower(name) == name &&
         !text.ends_with('-') && !text.ends_with('=') && is_made_of(version, "+.-:~");
}

bool is_program_name(const std::string& text) {
  return is_made_of(text, "._-/") && !text.starts_with('-') && !text.starts_with('/') &&
         !has(split(text, '/'), "..");
}

Strings sorted_once(const Strings& values) {
  const std::set<std::string> unique(values.begin(), values.end());
  return {unique.begin(), unique.end()};
}

}  // namespace

ImageOptions ImageOptions::checked(const std::string& scheme) const {
  if (scheme.empty() && !bin.empty())
    throw UsageError("--bin is for npx:// and uvx:// servers; drop it");
  if (scheme.empty() && !with.empty())
    throw UsageError("--with is for npx:// and uvx:// servers; add a Debian package with --apt");
  if (scheme != "npx" && !node.empty())
    throw UsageError("--node is for npx:// servers; for Debian's Node, write --apt nodejs");
  if (scheme != "uvx" && !python.empty())
    throw UsageError("--python is for uvx:// servers; for Debian's Python, write --apt python3");
  require_option(is_program_name(bin), "--bin", bin, "a program's name");
  require_option(node.empty() || is_runtime_version(node), "--node", node,
                 "a version such as 22 or 22.12.0");
  require_option(python.empty() || (is_runtime_version(python) && python.starts_with("3.")),
                 "--python", python, "a version such as 3.12");
  require_option(base.empty() || is_image_name(base), "--base", base, "an image's name");
  for (const std::string& package : apt) {
    require_option(is_debian_package(package), "--apt", package,
                   "the name of one Debian package; give --apt once for each");
  }
  ImageOptions result = *this;
  for (std::string& text : result.with) {
    const auto package = Package::in_registry(scheme, text);
    require_option(package.has_value(), "--with", text,
                   scheme == "npx" ? "an npm package, such as zod or zod@3"
                                   : "a Python requirement, such as httpx or 'mcp<2'");
    text = package.value_or(Package()).requirement;
  }
  result.with = sorted_once(result.with);
  result.apt = sorted_once(apt);
  return result;
}

std::string ImageOptions::fingerprint() const {
  const Strings parts{bin, node, python, base, join(with, "\t"), join(apt, "\t"), dependencies};
  return join(parts, "").empty() ? "" : join(parts, "\n");
}

bool is_runtime_version(std::string_view text) {
  const Strings parts = split(std::string(text) + ".", '.');
  return parts.size() <= 3 && std::ranges::all_of(parts, [](const std::string& part) {
           return !part.empty() && part.size() <= 3 &&
                  part.find_first_not_of("0123456789") == std::string::npos;
         });
}

bool is_image_name(std::string_view text) {
  return starts_with_word(text) && is_made_of(text, "._-/:@");
}

}  // namespace box::profiles
