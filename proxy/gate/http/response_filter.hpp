#pragma once

#include <memory>
#include <optional>

#include "proxy/gate/http/inflater.hpp"
#include "proxy/gate/http/message_reader.hpp"
#include "proxy/gate/keys/replacer.hpp"

namespace box::proxy::http {

// Passes the response to one request on, with every key turned back into its placeholder. Its
// methods take what they can from the start of `input`, and throw a BadMessage.
class ResponseFilter {
 public:
  // `back` must outlive the filter.
  ResponseFilter(const Head& request, const Replacer& back);

  // Passes interim responses on, and returns the status once the final head has gone out too. That
  // head ends the connection if `must_close` is set.
  std::optional<unsigned> pass_head(std::string_view& input, std::string& output, bool must_close);
  // Passes one piece of the body on. Returns false if it needs more input for that.
  bool pass_body(std::string_view& input, std::string& output);
  // Says that no more input will come. Returns true if that is how the body was to end.
  bool end_with_stream(std::string& output);

  bool is_done() const { return is_done_; }
  // Returns true if only the end of the connection tells the box where the body ends.
  bool is_unframed() const { return framing_ == Head::Framing::end_of_stream; }

 private:
  void plan_decoding(Head& response);
  void end_body(std::string& output);

  const Replacer& back_;
  MessageReader::Kind kind_;
  bool is_for_http_1_0_;
  bool may_upgrade_;
  std::unique_ptr<MessageReader> reader_;
  std::optional<Inflater> inflater_;
  Replacer::Stream body_;
  bool ends_with_stream_ = false;
  Head::Framing framing_ = Head::Framing::no_body;  // The box gets the body in this way.
  bool is_done_ = false;
};

}  // namespace box::proxy::http
