#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/text/text.hpp"

// What the client of several servers calls their tools, prompts and resources.
namespace box::proxy {

// SERVER__NAME, in at most 64 of A-Za-z0-9_-. A name that does not fit is cut, and ends in a
// digest.
std::string public_name(std::string_view server, std::string_view name);
// The two parts of a public name. If the second is_cut(), only the server's list can say what it
// is.
std::pair<std::string_view, std::string_view> split_public_name(std::string_view name);
bool is_cut(std::string_view name);

// The first server to list a scheme keeps its URIs as they are. Those of any other go behind
// mcp-box://SERVER/, so none can take the reads of another.
class UriOwners {
 public:
  struct Resource {
    size_t server = 0;
    std::string uri;
  };

  explicit UriOwners(Strings servers) : servers_(std::move(servers)) {}

  // For a URI or template that the server has listed.
  void claim(size_t server, const std::string& uri);
  std::string public_uri(size_t server, const std::string& uri) const;
  std::optional<Resource> resolve(const std::string& uri) const;

 private:
  Strings servers_;
  std::map<std::string, size_t> owners_;
};

}  // namespace box::proxy
