#include "base/digest.hpp"

// OpenSSL 3's newer interface loads providers and a config file, which costs megabytes in each
// mcp-box and a look-up in each record.
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>
#include <uv.h>

#include <array>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace box {
namespace {

std::string to_hex(std::span<const unsigned char> bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(bytes.size() * 2, '0');
  char* out = text.data();
  for (const unsigned char byte : bytes) {
    *out++ = kDigits[byte >> 4U];
    *out++ = kDigits[byte & 0xFU];
  }
  return text;
}

}  // namespace

std::string sha256_hex(std::string_view bytes) {
  SHA256_CTX context;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  return to_hex(digest);
}

std::string random_hex(size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (uv_random(nullptr, nullptr, random.data(), bytes, 0, nullptr) != 0) {
    throw Failure("the system gave no random numbers");
  }
  return to_hex(random);
}

}  // namespace box
