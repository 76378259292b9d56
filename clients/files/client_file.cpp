#include "clients/files/client_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/json/string.hpp"

namespace box::clients {

// TOML has no surrogate pairs, which json::quote() may write.
std::string serialize_string(const std::string& text) {
  if (!is_valid_utf8(text))
    throw UsageError(
        "a path or argument is not UTF-8, which a client's file can't hold; rename it");
  std::string serialized = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') serialized += '\\';
    const bool is_control = static_cast<unsigned char>(c) < ' ' || c == '\x7F';
    serialized +=
        is_control ? json::unicode_escape(static_cast<unsigned char>(c)) : std::string(1, c);
  }
  return serialized + '"';
}

std::string serialize_strings(const Strings& words) {
  return "[" + join(strings_of(words, serialize_string), ", ") + "]";
}

std::string serialize_member(Syntax syntax, const std::string& key, const std::string& serialized) {
  if (syntax == Syntax::json) return serialize_string(key) + ": " + serialized;
  return (!key.empty() && is_made_of(key, "_-") ? key : serialize_string(key)) + " = " + serialized;
}

ClientFile::ClientFile(std::string text, const Path& file)
    : text_(std::move(text)),
      origin_(file),
      syntax_(lower(file.extension().native()) == ".toml" ? Syntax::toml : Syntax::json) {
  reread();
}

void ClientFile::splice(size_t begin, size_t end, std::string_view bytes) {
  text_.replace(begin, end - begin, bytes);
}

const Value* ClientFile::find(const Strings& key_path) const {
  const Value* value = &root_;
  for (const std::string& key : key_path) value = value != nullptr ? value->find(key) : nullptr;
  return value;
}

std::string ClientFile::serialized(const Strings& key_path, const std::string& key) const {
  const Value* map = find(key_path);
  const Value* value = map != nullptr ? map->find(key) : nullptr;
  return value != nullptr ? text_.substr(value->begin, value->end - value->begin) : "";
}

// Returns the line break and indent before `at`, or "" if something else is on that line first.
std::string ClientFile::gap_before(size_t at) const {
  const size_t end = at == 0 ? std::string::npos : text_.find_last_not_of(" \t", at - 1);
  if (end == std::string::npos || text_[end] != '\n') return "";
  const size_t start = end > 0 && text_[end - 1] == '\r' ? end - 1 : end;
  return text_.substr(start, at - start);
}

void ClientFile::set(const Strings& key_path, const std::string& key, const std::string& serialized,
                     const std::string& sibling) {
  const Value* map = find(key_path);
  if (map == nullptr || map->kind != Value::Kind::map)
    throw UsageError(fmt::format("'{}' is not a map", join(key_path, ".")));
  const Value* member = map->find(key);
  if (member != nullptr && member->is_table) return;
  if (member == nullptr && !serialized.empty()) {
    const Value* last = map->children.empty() ? nullptr : &map->children.back();
    insert(*map, sibling.empty() ? last : map->find(sibling),
           serialize_member(syntax_, key, serialized));
  } else if (member != nullptr && serialized.empty()) {
    remove(*map, *member);
  } else if (member != nullptr) {
    splice(member->begin, member->end, serialized);
  }
  reread();
  if (this->serialized(key_path, key) != serialized)
    throw UsageError(fmt::format("'{}' is written in a way that can't be changed alone", key));
}

void ClientFile::erase(const Strings& key_path, const std::string& key) {
  Strings own_path = key_path;
  own_path.push_back(key);
  const Value* member = find(own_path);
  if (member == nullptr || !member->is_table) return set(key_path, key, "");
  for (const std::string& child : strings_of(member->children, &Value::key)) erase(own_path, child);
  // Only a table with a header outlasts its members.
  if (member = find(own_path); member == nullptr) return;
  Value header = *member;
  header.key_begin = header.end - 1;
  remove(*find(key_path), header);
  reread();
}

void ClientFile::rename(const Strings& key_path, const std::string& key,
                        const std::string& new_key) {
  const Value* map = find(key_path);
  const Value* member = map != nullptr ? map->find(key) : nullptr;
  const size_t at = member != nullptr ? text_.find(key, member->key_begin) : std::string::npos;
  if (at == std::string::npos || at >= member->begin || map->find(new_key) != nullptr)
    throw UsageError(fmt::format("'{}' is written in a way that can't be changed alone", key));
  splice(at, at + key.size(), new_key);
  reread();
}

void ClientFile::insert(const Value& map, const Value* sibling, const std::string& member) {
  if (map.is_table) {
    // The member gets a line of its own, with the dotted keys that its sibling has.
    const size_t end = std::min(
        text_.find_first_of("\r\n", sibling != nullptr ? sibling->end : map.end), text_.size());
    const size_t start = sibling != nullptr ? text_.rfind('\n', sibling->key_begin) + 1 : 0;
    const std::string lead(sibling != nullptr
                               ? without_byte_order_mark(std::string_view(text_).substr(
                                     start, sibling->key_begin - start))
                               : "");
    splice(end, end, (contains(text_, "\r\n") ? "\r\n" : "\n") + lead + member);
  } else if (sibling == nullptr) {
    splice(map.begin + 1, map.begin + 1, member);
  } else {
    const std::string gap = gap_before(sibling->key_begin);
    splice(sibling->end, sibling->end, "," + (gap.empty() ? " " : gap) + member);
  }
}

void ClientFile::remove(const Value& map, const Value& member) {
  if (map.is_table) {
    size_t start = text_.rfind('\n', member.key_begin);
    start =
        start == std::string::npos ? 0 : start - (start > 0 && text_[start - 1] == '\r' ? 1 : 0);
    splice(start, member.end, "");
    return;
  }
  const Value* before = &member == map.children.data() ? nullptr : &member - 1;
  if (before == nullptr && member.comma != Value::kNowhere)
    splice(member.comma, member.comma + 1, "");
  // After a line comment the line end must stay.
  const size_t comma = before != nullptr ? before->comma : Value::kNowhere;
  const bool only_blanks =
      comma < member.key_begin &&
      trim(std::string_view(text_).substr(comma + 1, member.key_begin - comma - 1)).empty();
  splice(only_blanks ? comma : member.key_begin, member.end, "");
  if (!only_blanks && comma < member.key_begin) splice(comma, comma + 1, "");
}

void ClientFile::set_strings(const Strings& key_path, const std::string& key, const Strings& words,
                             const std::string& sibling) {
  const Value* map = find(key_path);
  const Value* list = map != nullptr ? map->find(key) : nullptr;
  if (list == nullptr || list->kind != Value::Kind::list || list->children.empty() ||
      words.empty()) {
    set(key_path, key, serialize_strings(words), sibling);
    return;
  }
  const std::vector<Value>& old = list->children;
  size_t old_count = old.size();
  size_t new_count = words.size();
  // The first is never counted, so that there is one to put new words beside.
  while (old_count > 1 && new_count > 1 && old[old_count - 1].text == words[new_count - 1]) {
    --old_count;
    --new_count;
  }
  const std::string gap = gap_before(old[0].begin);
  // Going backwards keeps the offsets of the earlier items valid.
  for (size_t at = old_count; at-- > 0;) {
    if (at >= new_count) {
      if (old[at].comma != Value::kNowhere) splice(old[at].comma, old[at].comma + 1, "");
      const bool is_alone = text_[old[at].end] == '\n' || text_[old[at].end] == '\r';
      const size_t blanks = is_alone                          ? gap_before(old[at].begin).size()
                            : text_[old[at].begin - 1] == ' ' ? 1
                                                              : 0;
      splice(old[at].begin - blanks, old[at].end, "");
      if (at + 1 == old.size() && old[at].comma == Value::kNowhere)
        splice(old[new_count - 1].comma, old[new_count - 1].comma + 1, " ");
      continue;
    }
    std::string serialized = serialize_string(words[at]);
    for (size_t more = at + 1; at + 1 == old_count && more < new_count; ++more)
      serialized += "," + (gap.empty() ? " " : gap) + serialize_string(words[more]);
    splice(old[at].begin, old[at].end, serialized);
  }
  reread();
}

}  // namespace box::clients
