// The value of an option from text, by the type of its field.
#pragma once

#include <charconv>

#include "base/message.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld::io {

struct OptionText {
  std::string_view option;
  std::string_view text;

  [[noreturn]] void refuse(std::string_view wanted) const {
    fail(ErrorCode::invalid_argument, "`{}` takes {}, not {}", option, wanted, quote(text));
  }

  /// A finite number, from a piece of the text.
  template <class T>
  [[nodiscard]] T number(std::string_view digits, std::string_view wanted) const {
    T value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size() || !is_finite(static_cast<double>(value)))
      refuse(wanted);
    return value;
  }

  /// The same, of 0 or more.
  template <class T>
  [[nodiscard]] T amount(std::string_view digits, std::string_view wanted) const {
    const T value = number<T>(digits, wanted);
    if (digits.starts_with('-') && value != T{}) refuse(wanted);
    return value + T{};
  }

  template <class T>
  [[nodiscard]] T choice(std::initializer_list<std::pair<const char*, T>> choices) const {
    std::vector<std::string> names;
    for (const auto& [name, value] : choices) {
      if (same_word(name, text)) return value;
      names.emplace_back(name);
    }
    refuse(join(names, " or "));
  }
};

inline void parse_into(bool& field, const OptionText& given) {
  field = given.choice<bool>({{"true", true}, {"false", false}});
}

template <std::integral T>
void parse_into(T& field, const OptionText& given) {
  field = given.amount<T>(given.text, "a whole number of 0 or more");
}

inline void parse_into(std::string& field, const OptionText& given) { field = given.text; }
inline void parse_into(std::filesystem::path& field, const OptionText& given) { field = given.text; }
inline void parse_into(std::vector<std::string>& names, const OptionText& given) { names.emplace_back(given.text); }
inline void parse_into(Normals& field, const OptionText& given) { field = Normals::parse(given.text); }
inline void parse_into(std::optional<UpChange>& field, const OptionText& given) { field = UpChange::parse(given.text); }

inline void parse_into(double& factor, const OptionText& given) {
  constexpr const char* wanted = "a finite number other than 0";
  factor = given.number<double>(given.text, wanted);
  if (factor == 0) given.refuse(wanted);
}

inline void parse_into(std::optional<double>& degrees, const OptionText& given) {
  degrees = given.amount<double>(given.text, "a finite angle of 0 or more");
}

inline void parse_into(Tolerance& field, const OptionText& given) {
  try {
    field = Tolerance::parse(given.text);
  } catch (const Error&) {  // Its message names the tolerance.
    given.refuse("a finite distance of 0 or more, a percentage or auto");
  }
}

inline void parse_into(std::map<std::string, double>& distances, const OptionText& given) {
  const std::size_t equals = given.text.rfind('=');
  const std::string_view digits = equals == std::string_view::npos ? "" : given.text.substr(equals + 1);
  distances[std::string(given.text.substr(0, equals))] =
      given.amount<double>(digits, "NAME=D with a finite D of 0 or more");
}

inline void parse_into(ViewDirection& field, const OptionText& given) {
  std::array<double, 3> direction{};
  std::string_view rest = given.text;
  for (double& component : direction) {
    const std::string_view digits = &component == &direction.back() ? rest : rest.substr(0, rest.find(','));
    component = given.number<double>(digits, "a direction such as 0,0,-1");
    rest.remove_prefix(std::min(rest.size(), digits.size() + 1));
  }
  field = direction;
}

inline void parse_into(Order& field, const OptionText& given) {
  field = given.choice<Order>({{"first", Order::first}, {"sorted", Order::sorted}});
}

inline void parse_into(Merge& field, const OptionText& given) {
  field = given.choice<Merge>({{"first", Merge::first}, {"mean", Merge::mean}});
}

inline void parse_into(FillHoles& field, const OptionText& given) {
  field = given.choice<FillHoles>({{"auto", FillHoles::automatic}, {"all", FillHoles::all}, {"none", FillHoles::none}});
}

inline void parse_into(Device& field, const OptionText& given) {
  field = given.choice<Device>({{"auto", Device::automatic}, {"cpu", Device::cpu}, {"cuda", Device::cuda}});
}

inline void parse_into(Encoding& field, const OptionText& given) {
  field = given.choice<Encoding>({{"keep", Encoding::keep}, {"ascii", Encoding::ascii}, {"binary", Encoding::binary}});
}

/// It takes NumPy's names too.
inline void parse_into(Precision& field, OptionText given) {
  if (given.text == "float32") given.text = "float";
  if (given.text == "float64") given.text = "double";
  field = given.choice<Precision>(
      {{"keep", Precision::keep}, {"float", Precision::float32}, {"double", Precision::float64}});
}

inline void parse_into(Requirement& all, const OptionText& given) {
  if (given.text == "none") return;
  all = all | given.choice<Requirement>({{"watertight", Requirement::watertight},
                                         {"manifold", Requirement::manifold},
                                         {"solid", Requirement::solid},
                                         {"clean", Requirement::clean},
                                         {"lossless", Requirement::lossless}});
}

}  // namespace meshweld::io
