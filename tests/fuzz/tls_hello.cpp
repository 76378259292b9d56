#include "proxy/gate/tls_hello.hpp"

#include "tests/fuzz/support.hpp"

namespace box::fuzz {

void run(std::string_view input) {
  using proxy::Opening;
  const Opening whole = Opening::of(input);
  for (const size_t size : {input.size() / 2, input.size() - input.size() / 8}) {
    const Opening early = Opening::of(input.substr(0, size));
    require(early.kind == Opening::Kind::undecided ||
                (early.kind == whole.kind && early.server_name == whole.server_name),
            "later bytes change no verdict");
  }
}

}  // namespace box::fuzz
