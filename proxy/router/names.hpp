#pragma once

#include <map>
#include <optional>
#include <string>

#include "proxy/protocol/message.hpp"

// These say what the client of several servers calls their tools, prompts and resources.
namespace box::proxy {

// Returns SERVER__NAME, in at most 64 characters of A-Za-z0-9_-. A name that does not fit is
// shortened, and ends in a digest.
std::string public_name(std::string_view server, std::string_view name);
// Returns the two parts of a public name. If the second is_shortened(), only the server's list can
// say what it stands for.
std::pair<std::string_view, std::string_view> split_public_name(std::string_view name);
bool is_shortened(std::string_view name);

// Knows which server a URI belongs to. The first server to list a scheme keeps its URIs as they
// are. Those of any other go behind mcp-box://SERVER/, so none can take the reads of another.
class UriOwners {
 public:
  struct Resource {
    size_t server = 0;
    std::string uri;
  };

  explicit UriOwners(Strings servers) : servers_(std::move(servers)) {}

  // Gives the scheme of this URI or template to the server, unless it has an owner.
  void claim(size_t server, const std::string& uri);
  std::string public_uri(size_t server, const std::string& uri) const;
  // Returns the server and its own URI for a public one, or nothing if the scheme has no owner.
  std::optional<Resource> resolve(const std::string& uri) const;
  // Returns the reply with each resource under its public URI, or nothing if none changes.
  std::optional<std::string> with_public_uris(size_t server, const Message& reply) const;

 private:
  Strings servers_;
  std::map<std::string, size_t> owners_;
};

}  // namespace box::proxy
