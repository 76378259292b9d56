#include "base/text/yaml_events.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <memory>
#include <new>
#include <optional>
#include <string_view>
#include <vector>

#include "base/text/look_alikes.hpp"
#include "base/text/text.hpp"

namespace box::yaml {
namespace {

// The text is parsed anew after each respelling, until this much has been parsed.
constexpr size_t kMaxReparsedBytes = size_t{2} << 20;

std::string_view view_of(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

// An odd space between two words is part of the value. Beside YAML's own punctuation, or at either
// end, its author took it for a space.
std::optional<char32_t> misplaced_character(std::string_view value, bool is_bare) {
  for (char32_t previous = ' '; !value.empty();) {
    const char32_t character = take_character(value);
    if (Source::is_placeholder(character)) return character;
    if (is_bare && looks_like(character) == LooksLike::space &&
        (previous == ' ' || previous == ':' || previous == '-' || previous == ',' ||
         value.empty() || value.front() == ' ' || value.front() == '#')) {
      return character;
    }
    previous = character;
  }
  return std::nullopt;
}

// Returns the first character of a line that is a likely cause of a syntax error there.
std::optional<char32_t> suspect_character(std::string_view line) {
  if (contains(line.substr(0, line.find_first_not_of(" \t")), "\t")) return '\t';
  for (line = line.substr(0, line.find(" #")); !line.empty();) {
    const char32_t character = take_character(line);
    if (looks_like(character) != LooksLike::itself || Source::is_placeholder(character))
      return character;
  }
  return std::nullopt;
}

// Makes one pass over the text with libyaml, and turns its errors into advice.
class Parser {
 public:
  explicit Parser(const Source& source) : source_(source) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    const std::string& text = source.text();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { yaml_parser_delete(&parser_); }

  // Returns nothing after a syntax error.
  std::optional<Event> next() {
    while (true) {
      yaml_event_t raw{};
      const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> owner(&raw, yaml_event_delete);
      if (yaml_parser_parse(&parser_, &raw) == 0) return std::nullopt;
      if (raw.type != YAML_STREAM_START_EVENT && raw.type != YAML_DOCUMENT_START_EVENT &&
          raw.type != YAML_DOCUMENT_END_EVENT) {
        return convert(raw);
      }
    }
  }

  // Returns false after a syntax error.
  bool skip_to_end() {
    while (!ended_) {
      if (!next()) return false;
    }
    return true;
  }

  const yaml_mark_t& error_place() const { return parser_.problem_mark; }

  [[noreturn]] void fail() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    const std::string_view problem = parser_.problem;
    const std::string_view context = parser_.context != nullptr ? parser_.context : "";
    const size_t last = parser_.problem_mark.line;
    const size_t first = context.empty() ? last : parser_.context_mark.line;
    if (problem.starts_with("found unexpected") && contains(context, "quoted"))
      fail_on_open_quote(first);
    // The cause of these errors is where the value began, and libyaml notices it only further on.
    const bool began_wrong = contains(context, "simple key") || contains(context, "flow");
    const size_t line = began_wrong && !contains(context, "flow node") ? first : last;
    for (const size_t suspect : {line, last}) {
      if (const auto character = suspect_character(source_.line(suspect));
          character && (suspect == line || looks_like(*character) == LooksLike::space)) {
        fail_as_invalid(suspect, Source::complaint_about(*character));
      }
    }
    const std::string where = line == last ? "" : fmt::format(" by line {}", last + 1);
    fail_as_invalid(line, fmt::format("{}{}{}{}{}", context, context.empty() ? "" : ", ", problem,
                                      where, hint(context, source_.line(last))));
  }

 private:
  struct Collection {
    bool in_brackets;
    size_t indent;  // This is the indent of the nearest list or map without brackets.
  };

  static std::string_view hint(std::string_view context, std::string_view line) {
    if (line.starts_with("```")) return "; remove the ``` lines around the text";
    if (contains(context, "alias") && contains(line, "*"))
      return "; put quotes around a pattern that starts with *";
    return contains(context, "quoted") ? "; in 'single quotes' a backslash is plain text" : "";
  }

  [[noreturn]] void fail_as_invalid(size_t line, std::string_view problem) const {
    source_.fail(line, fmt::format("this is not valid YAML: {}", problem));
  }

  [[noreturn]] void fail_on_open_quote(size_t line) const {
    const auto character = suspect_character(source_.line(line));
    fail_as_invalid(line, character && looks_like(*character) == LooksLike::quote
                              ? Source::complaint_about(*character)
                              : "a quote on this line is not closed; add the closing one");
  }

  Event convert(const yaml_event_t& raw) {
    Event event{.line = raw.start_mark.line,
                .last_line = raw.end_mark.line,
                .in_brackets = !open_.empty() && open_.back().in_brackets};
    if (raw.type == YAML_SCALAR_EVENT) {
      read_scalar(raw, event);
    } else if (raw.type == YAML_ALIAS_EVENT) {
      event.kind = Event::Kind::alias;
      event.text = view_of(raw.data.alias.anchor);
    } else if (raw.type == YAML_SEQUENCE_START_EVENT) {
      event.kind = Event::Kind::list;
      read_properties(raw.data.sequence_start.anchor, raw.data.sequence_start.tag, event);
      open(raw, raw.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
    } else if (raw.type == YAML_MAPPING_START_EVENT) {
      event.kind = Event::Kind::map;
      read_properties(raw.data.mapping_start.anchor, raw.data.mapping_start.tag, event);
      open(raw, raw.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
    } else {
      ended_ = open_.empty();
      if (!ended_) open_.pop_back();
      return event;
    }
    if (++values_ > kMaxValues) {
      source_.fail(
          event.line,
          fmt::format("the file has more than the limit of {} values; is it the right file?",
                      kMaxValues));
    }
    return event;
  }

  void open(const yaml_event_t& raw, bool in_brackets) {
    if (open_.size() > kMaxDepth) {
      source_.fail(raw.start_mark.line,
                   fmt::format("this is too deep; the limit is {} levels", kMaxDepth));
    }
    const size_t column = std::min(raw.start_mark.column, raw.end_mark.column);
    const size_t outer = open_.empty() ? 0 : open_.back().indent;
    open_.push_back({in_brackets, in_brackets ? outer : column + 1});
  }

  // In `deny: !wipe` or `hide: !include list.yaml`, YAML takes a word for a tag and drops it.
  void read_properties(const yaml_char_t* anchor, const yaml_char_t* tag, Event& event) const {
    event.anchor = view_of(anchor);
    const std::string_view name = view_of(tag);
    if (name.size() > 1 && !name.starts_with("tag:yaml.org,2002:")) {
      source_.fail(event.line,
                   fmt::format("'{}' is a YAML tag, which has no meaning here; put quotes around a "
                               "value that starts with !",
                               head(name, 64)));
    }
  }

  void read_scalar(const yaml_event_t& raw, Event& event) const {
    const auto& scalar = raw.data.scalar;
    event.kind = Event::Kind::scalar;
    event.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    event.is_bare = scalar.style == YAML_PLAIN_SCALAR_STYLE && scalar.tag == nullptr;
    read_properties(scalar.anchor, scalar.tag, event);
    if (const auto character = misplaced_character(event.text, event.is_bare)) {
      std::string encoded;
      append_character(encoded, *character);
      size_t line = event.line;
      while (line < event.last_line && !contains(source_.line(line), encoded)) ++line;
      source_.fail(line, Source::complaint_about(*character));
    }
    if (scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
        scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
      check_continuation_lines(event);
    }
  }

  // YAML wants the further lines of a quoted value indented, but libyaml does not check that. A
  // quote that was left open would then swallow every key up to the next quote in the file.
  void check_continuation_lines(const Event& event) const {
    for (size_t line = event.line + 1; line <= event.last_line && !open_.empty(); ++line) {
      if (source_.line(line).find_first_not_of(" \t") < open_.back().indent)
        fail_on_open_quote(event.line);
    }
  }

  const Source& source_;
  yaml_parser_t parser_{};
  std::vector<Collection> open_;
  size_t values_ = 0;
  bool ended_ = false;
};

}  // namespace

std::function<Event()> read_events(Source& source) {
  for (size_t parsed = 0;; parsed += source.text().size()) {
    Parser check(source);
    if (check.skip_to_end()) break;
    const yaml_mark_t& place = check.error_place();
    if (parsed > kMaxReparsedBytes || !source.respell(place.line, place.column)) check.fail();
  }
  return [parser = std::make_shared<Parser>(source)] {
    std::optional<Event> event = parser->next();
    if (!event) parser->fail();
    return std::move(*event);
  };
}

}  // namespace box::yaml
