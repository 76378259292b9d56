#include "proxy/gate/http/message_reader.hpp"

#include <algorithm>
#include <boost/beast/http/parser.hpp>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

namespace box::proxy::http {
namespace {

namespace beast = boost::beast;

constexpr size_t kMaxHeadLines = 502;

// This is a body for Beast that copies nothing, and only points at the piece that was parsed last.
// Beast chooses the names of its members.
// NOLINTBEGIN(readability-identifier-naming)
struct BorrowedBody {
  using value_type = std::string_view;

  class reader {
   public:
    template <typename Header>
    reader(Header& /*header*/, value_type& piece) : piece_(piece) {}

    static void init(const boost::optional<uint64_t>& /*size*/, beast::error_code& error) {
      error = {};
    }
    size_t put(boost::asio::const_buffer bytes, beast::error_code& error) {
      error = {};
      piece_ = {static_cast<const char*>(bytes.data()), bytes.size()};
      return bytes.size();
    }
    static void finish(beast::error_code& error) { error = {}; }

   private:
    value_type& piece_;
  };
};
// NOLINTEND(readability-identifier-naming)

std::string copy_of(beast::string_view text) {
  return {text.data(), text.size()};
}

template <bool kIsRequest>
class BeastReader final : public MessageReader {
 public:
  explicit BeastReader(bool has_no_body) {
    parser_.header_limit(2 * kMaxHeadBytes);  // Our own limit is reached first.
    parser_.body_limit(std::numeric_limits<uint64_t>::max());
    parser_.skip(has_no_body);
  }

  bool read_head(std::string_view& input, Head& head) override {
    if (!kIsRequest && framing_bytes_ == 0 && !take_bare_status(input)) return false;
    while (!parser_.is_header_done()) {
      const std::string_view taken = take(input);
      if (taken.empty()) return false;
      // Beast joins a line that begins with a space to the one before it, and others don't.
      if (contains(taken, "\n ") || contains(taken, "\n\t"))
        throw BadMessage("a header is folded over two lines");
    }
    framing_bytes_ = framing_lines_ = 0;
    head = parsed_head();
    return true;
  }

  std::string_view read_body(std::string_view& input) override {
    std::string_view& piece = parser_.get().body();
    while (!parser_.is_done() && !take(input).empty() && piece.empty()) {
    }
    if (!piece.empty()) framing_bytes_ = framing_lines_ = 0;
    return std::exchange(piece, {});
  }

  bool is_done() const override { return parser_.is_done(); }

 private:
  // Some servers leave out the space after the status, which Beast insists on. This returns false
  // if it needs more input to tell.
  bool take_bare_status(std::string_view& input) {
    constexpr size_t kSize = std::string_view("HTTP/1.1 200").size();
    if (input.size() < kSize + 2) return false;
    if (input.substr(kSize, 2) != "\r\n") return true;
    const std::string line = std::string(input.substr(0, kSize)) + " \r\n";
    std::string_view rest = line;
    if (take(rest) != line) throw BadMessage("its status line is malformed");
    input.remove_prefix(kSize + 2);
    return true;
  }

  // Parses one step, and returns the bytes that it used. Beast has no limit on a chunk's header or
  // on trailers, so it is never shown more than ours allows.
  std::string_view take(std::string_view& input) {
    const std::string_view offered = input.substr(0, kMaxHeadBytes - framing_bytes_);
    beast::error_code error;
    const size_t used =
        offered.empty() ? 0
                        : parser_.put(boost::asio::buffer(offered.data(), offered.size()), error);
    if (error && error != beast::http::error::need_more) throw BadMessage(error.message());
    if (used == 0 && offered.size() < input.size())
      throw BadMessage("its headers are over the limit of 65,000 bytes");
    framing_bytes_ += used;
    // Each line costs far more memory than its bytes.
    if (parser_.get().body().empty())
      framing_lines_ += std::ranges::count(offered.substr(0, used), '\n');
    if (framing_lines_ > kMaxHeadLines) throw BadMessage("it has over 500 headers");
    input.remove_prefix(used);
    return offered.substr(0, used);
  }

  Head parsed_head() const {
    const auto& message = parser_.get();
    Head head{.is_http_1_0 = message.version() == 10};
    if constexpr (kIsRequest) {
      head.method = copy_of(message.method_string());
      head.target = copy_of(message.target());
    } else {
      head.status = message.result_int();
      head.reason = copy_of(message.reason());
    }
    for (const auto& field : message)
      head.fields.push_back({copy_of(field.name_string()), copy_of(field.value())});
    head.framing = parser_.is_done()    ? Head::Framing::no_body
                   : parser_.chunked()  ? Head::Framing::chunks
                   : parser_.need_eof() ? Head::Framing::end_of_stream
                                        : Head::Framing::length;
    return head;
  }

  beast::http::parser<kIsRequest, BorrowedBody> parser_;
  // These count what was used since the last piece of the body.
  size_t framing_bytes_ = 0;
  size_t framing_lines_ = 0;
};

}  // namespace

std::unique_ptr<MessageReader> MessageReader::make(Kind kind) {
  if (kind == Kind::request) return std::make_unique<BeastReader<true>>(false);
  return std::make_unique<BeastReader<false>>(kind == Kind::response_to_head);
}

}  // namespace box::proxy::http
