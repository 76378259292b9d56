#include "clients/files/entry_edits.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text/digest.hpp"

namespace box::clients {
namespace {

constexpr const char* kInseparable = "it is written in a way that can't be changed alone";

}  // namespace

EntryEdits::EntryEdits(const ClientFile& file)
    : file_(file), separator_((contains(file.text(), "\r\n") ? "\r\n#" : "\n#") + random_hex(16)) {}

void EntryEdits::change(const ClientEntry& entry, const Edit& edit) {
  std::vector<const Value*> maps{&file_.root()};
  for (const std::string& key : entry.key_path) maps.push_back(maps.back()->find(key));
  const Value& own = *maps.back();
  for (Piece& piece :
       own.is_table ? change_table(maps, edit) : change_braced(entry.key_path, own, edit)) {
    if (piece.replacement != original(piece)) changed_.push_back(std::move(piece));
  }
}

// An entry in braces is one piece. The small document puts it under the same keys.
std::vector<EntryEdits::Piece> EntryEdits::change_braced(const Strings& key_path,
                                                         const Value& entry,
                                                         const Edit& edit) const {
  std::string prefix;
  for (const std::string& key : key_path) prefix += "{" + serialize_member(file_.syntax(), key, "");
  std::string suffix(key_path.size(), '}');
  if (file_.syntax() == Syntax::toml) {
    prefix.erase(0, 1);
    suffix.pop_back();
  }
  Piece piece{.begin = entry.begin, .end = entry.end};
  ClientFile document(prefix + std::string(original(piece)) + suffix, file_.path());
  edit(document);
  const std::string& text = document.text();
  piece.replacement = text.substr(prefix.size(), text.size() - prefix.size() - suffix.size());
  return {piece};
}

// The lines of a TOML table may be spread over the file. The small document has those lines and
// the headers of the enclosing tables, in their order, with a separator after each.
std::vector<EntryEdits::Piece> EntryEdits::change_table(const std::vector<const Value*>& tables,
                                                        const Edit& edit) const {
  std::vector<Piece> pieces;
  for (const Value* table : tables) {
    if (!table->is_table) throw UsageError(kInseparable);
    if (table != tables.back() && table->end != 0)
      pieces.push_back(lines_around(table->end, table->end));
  }
  add_statements(*tables.back(), pieces);
  std::ranges::sort(pieces, {}, &Piece::begin);
  std::string lines;
  for (const Piece& piece : pieces) lines.append(original(piece)).append(separator_);
  // Lines that end in a bare carriage return would put other entries into the pieces.
  if (contains(replace_all(lines, "\r\n", ""), "\r")) throw UsageError(kInseparable);

  ClientFile document(std::move(lines), file_.path());
  edit(document);
  std::string_view rest = document.text();
  for (Piece& piece : pieces) {
    const size_t size = rest.find(separator_);
    if (size == std::string_view::npos) throw UsageError(kInseparable);
    piece.replacement = rest.substr(0, size);
    rest.remove_prefix(size + separator_.size());
  }
  return pieces;
}

void EntryEdits::add_statements(const Value& value, std::vector<Piece>& pieces) const {
  if (!value.is_table) {
    pieces.push_back(lines_around(value.key_begin, value.end));
    return;
  }
  if (value.end != 0) pieces.push_back(lines_around(value.end, value.end));
  for (const Value& child : value.children) add_statements(child, pieces);
}

// A piece has the line break before it and not the one after it, because ClientFile removes a line
// together with the break before it.
EntryEdits::Piece EntryEdits::lines_around(size_t begin, size_t end) const {
  const std::string& text = file_.text();
  const auto with_return = [&](size_t at) { return at > 0 && text[at - 1] == '\r' ? at - 1 : at; };
  const size_t before = begin == 0 ? std::string::npos : text.rfind('\n', begin - 1);
  const size_t after = text.find('\n', end);
  return {.begin = before == std::string::npos ? 0 : with_return(before),
          .end = after == std::string::npos ? text.size() : with_return(after)};
}

std::string_view EntryEdits::original(const Piece& piece) const {
  return std::string_view(file_.text()).substr(piece.begin, piece.end - piece.begin);
}

std::string EntryEdits::text() const {
  std::vector<Piece> pieces = changed_;
  std::ranges::sort(pieces, {}, &Piece::begin);
  std::string text;
  size_t copied = 0;
  for (const Piece& piece : pieces) {
    text.append(file_.text(), copied, piece.begin - copied).append(piece.replacement);
    copied = piece.end;
  }
  return text.append(file_.text(), copied);
}

}  // namespace box::clients
