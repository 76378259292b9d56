#include "base/text/digest.hpp"

// OpenSSL 3's newer interface loads providers and a config file, which costs megabytes in each
// mcp-box and a look-up in each record.
#define OPENSSL_API_COMPAT 10101
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <uv.h>

#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace box {
namespace {

constexpr auto kHexPairs = [] {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::array<std::array<char, 2>, 256> pairs{};
  for (size_t byte = 0; byte < pairs.size(); ++byte)
    pairs[byte] = {kDigits[byte / 16], kDigits[byte % 16]};
  return pairs;
}();

void write_hex(std::span<const unsigned char> bytes, char* out) {
  for (const unsigned char byte : bytes) {
    std::memcpy(out, kHexPairs[byte].data(), 2);
    out += 2;
  }
}

std::array<unsigned char, SHA256_DIGEST_LENGTH> raw_sha256(std::string_view bytes) {
  SHA256_CTX context;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  return digest;
}

}  // namespace

HexDigest sha256(std::string_view bytes) {
  HexDigest hex{};
  write_hex(raw_sha256(bytes), hex.data());
  return hex;
}

std::string sha256_hex(std::string_view bytes) {
  const HexDigest hex = sha256(bytes);
  return {hex.data(), hex.size()};
}

std::string sha256_base64(std::string_view bytes) {
  const auto digest = raw_sha256(bytes);
  return base64({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  // OpenSSL gives a zero byte for each padding character.
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  return size > padding ? bytes.substr(0, size - padding) : "";
}

std::string random_hex(size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (uv_random(nullptr, nullptr, random.data(), bytes, 0, nullptr) != 0) {
    throw Failure("the system gave no random numbers");
  }
  std::string text(2 * bytes, '0');
  write_hex(random, text.data());
  return text;
}

}  // namespace box
