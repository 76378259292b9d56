#include "proxy/gate/tls_hello.hpp"

#include "tests/fuzz/support.hpp"

namespace box::fuzz {

void run(std::string_view input) {
  using proxy::TlsHello;
  const TlsHello whole = TlsHello::of(input);
  for (const size_t size : {input.size() / 2, input.size() - input.size() / 8}) {
    const TlsHello early = TlsHello::of(input.substr(0, size));
    require(early.kind == TlsHello::Kind::undecided ||
                (early.kind == whole.kind && early.server_name == whole.server_name),
            "later bytes change no verdict");
  }
}

}  // namespace box::fuzz
