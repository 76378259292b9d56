#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.hpp"

namespace box::proxy::http {

// Holds the start line and the header fields of a request or a response.
struct Head {
  struct Field {
    std::string name;
    std::string value;
  };

  // Says how the end of the body is known.
  enum class Framing { no_body, length, chunks, end_of_stream };

  // Names are compared without regard to case. These methods take them in lower case.
  Strings values(std::string_view name) const;
  // Returns the items of a field that is a list, in lower case.
  Strings tokens(std::string_view name) const;
  void remove(std::string_view name);
  // Replaces any fields of this name with one. The name may be in any case.
  void set(const std::string& name, std::string value);

  // Returns the head as it is sent, up to and with its empty line.
  std::string serialize() const;

  std::string method;  // A response has no method and no target.
  std::string target;
  unsigned status = 0;
  std::string reason;
  bool is_http_1_0 = false;
  std::vector<Field> fields;
  Framing framing = Framing::no_body;
};

// Appends a piece of a body. Its last piece may be empty.
void append_body(std::string& output, Head::Framing framing, std::string_view piece, bool is_last);

}  // namespace box::proxy::http
