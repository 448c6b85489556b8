#include "formats/gltf/json.hpp"

#include <cmath>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace meshweld::io {
namespace {

/// Copying and writing a tree recurse, so its depth is limited before it is built.
constexpr int deepest_json = 256;

/// The offset of the first bracket that is too deep, if there is one.
std::optional<u64> find_excess_depth(std::string_view text) {
  const char* const bytes = text.data();
  const u64 size = text.size();
  int depth = 0;
  bool quoted = false;
  for (u64 at = 0; at < size && depth >= 0; ++at) {
    const char c = bytes[at];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (c == '\\') ++at;
    } else if (c == '[' || c == '{') {
      ++depth;
      if (depth > deepest_json) return at;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return std::nullopt;
}

/// Builds a tree from the parser's events. The library's own builder searches all the earlier keys of an object for
/// each new one.
class TreeBuilder final : public Json::json_sax_t {
 public:
  Json take_tree() { return std::move(values_.front()); }
  /// Counted from 1.
  [[nodiscard]] u64 error_position() const { return error_position_; }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(Json::number_integer_t value) override { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& text) override { return add(std::move(text)); }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool start_object(std::size_t /*size*/) override { return open(); }

  bool key(std::string& name) override {
    keys_.push_back(std::move(name));
    return true;
  }

  bool end_array() override {
    const std::size_t first = close();
    Json list(Json::value_t::array);
    auto& items = *list.get_ptr<Json::array_t*>();
    items.reserve(values_.size() - first);
    for (std::size_t v = first; v < values_.size(); ++v) items.push_back(std::move(values_[v]));
    values_.resize(first);
    return add(std::move(list));
  }

  /// A repeated key keeps its first place and its last value.
  bool end_object() override {
    constexpr std::size_t most_to_search = 16;  // Up to here a search is quicker than a hash table.
    const std::size_t first = close();
    const std::size_t count = values_.size() - first;
    const std::size_t first_key = keys_.size() - count;
    Json object(Json::value_t::object);
    auto& members = *object.get_ptr<Json::object_t*>();
    members.reserve(count);
    std::unordered_map<std::string_view, Json*> value_of_key;
    for (std::size_t m = 0; m < count; ++m) {
      const std::string& name = keys_[first_key + m];
      if (count <= most_to_search) {
        members[name] = std::move(values_[first + m]);
        continue;
      }
      Json*& value = value_of_key[name];
      if (value == nullptr) value = &members.emplace_back(name, nullptr).second;
      *value = std::move(values_[first + m]);
    }
    keys_.resize(first_key);
    values_.resize(first);
    return add(std::move(object));
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& /*error*/) override {
    error_position_ = position;
    return false;
  }

 private:
  bool add(Json value) {
    values_.push_back(std::move(value));
    return true;
  }

  bool open() {
    first_values_.push_back(values_.size());
    return true;
  }

  std::size_t close() {
    const std::size_t first = first_values_.back();
    first_values_.pop_back();
    return first;
  }

  // The members so far of all the lists and objects that are open, and where those of each begin.
  std::vector<Json> values_;
  std::vector<std::string> keys_;
  std::vector<std::size_t> first_values_;
  u64 error_position_ = 1;
};

[[noreturn]] void fail_in_json(const Source& source, std::string_view text, u64 at, const std::string& cause) {
  if (text.size() == source.bytes().size()) source.fail_at_line(at, cause);
  source.fail_at_byte(static_cast<u64>(text.data() - source.bytes().data()) + at, cause);
}

}  // namespace

Json parse_json(const Source& source, std::string_view text) {
  if (const auto at = find_excess_depth(text))
    fail_in_json(source, text, *at, message("the JSON nests deeper than the limit of {}", deepest_json));
  TreeBuilder builder;
  if (Json::sax_parse(text, &builder)) return builder.take_tree();
  const u64 at = builder.error_position() - 1;
  if (at >= text.size()) fail_in_json(source, text, at, "truncated: the JSON ends early");
  fail_in_json(source, text, at, message("the JSON is not valid at {}", quote(text.substr(at))));
}

JsonIndent indent_of(std::string_view text) {
  constexpr std::size_t widest_indent = 8;
  const std::size_t first_key = text.find('"');
  const std::size_t line_end = text.rfind('\n', first_key);
  if (line_end == std::string_view::npos || line_end < text.find('{')) return std::nullopt;
  return std::string(text.substr(line_end + 1, std::min(first_key - line_end - 1, widest_indent)));
}

std::string text_of(const Json& json, const JsonIndent& indent) {
  const int width = indent ? static_cast<int>(indent->size()) : -1;
  return json.dump(width, indent && indent->starts_with('\t') ? '\t' : ' ', false, Json::error_handler_t::replace);
}

void remove_extension(Json& owner, const char* name) {
  if (!object_in(owner, "extensions").contains(name)) return;
  owner["extensions"].erase(name);
  if (owner["extensions"].empty()) owner.erase("extensions");
}

const Json& list_in(const Json& object, const char* key) {
  static const Json none = Json::array();
  const auto found = object.find(key);
  if (found == object.end()) return none;
  if (!found->is_array()) static_cast<void>(found->get<Json::array_t>());  // It throws.
  return *found;
}

const Json& object_in(const Json& object, const char* key) {
  static const Json none = Json::object();
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return none;
  if (!found->is_object()) static_cast<void>(found->get<std::map<std::string, Json>>());  // Likewise.
  return *found;
}

const std::string& text_in(const Json& value) {
  if (!value.is_string()) static_cast<void>(value.get<std::string>());
  return value.get_ref<const std::string&>();
}

std::optional<u64> whole_number(const Json& value) {
  constexpr double too_large = 0x1p48;  // Below it, a count times a stride cannot overflow.
  if (!value.is_number()) return std::nullopt;
  const double number = value.get<double>();
  if (!(number >= 0 && number < too_large && number == std::floor(number))) return std::nullopt;
  return static_cast<u64>(number);
}

}  // namespace meshweld::io
