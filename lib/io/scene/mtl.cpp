#include "scene/mtl.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>

#include "base/print.hpp"
#include "file/decode.hpp"
#include "mesh/floats.hpp"
#include "scene/statements.hpp"

namespace meshweld::io {

// ---- Syntax ----

namespace {

bool takes_numbers(std::string_view option) { return is_one_of(option, {"-s", "-o", "-t", "-mm"}); }

bool is_map_option(std::string_view word) {
  return takes_numbers(word) || is_one_of(word, {"-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-colorspace",
                                                 "-imfchan", "-texres", "-type"});
}

/// Removes an option and its values from the start of `rest`. The last word is left if it has to be the file.
MapOption take_map_option(std::string_view& rest, bool file_follows) {
  MapOption option{take_word(rest)};
  const std::size_t most_values = !takes_numbers(option.name) ? 1 : same_word(option.name, "-mm") ? 2 : 3;
  while (option.values.size() < most_values) {
    std::string_view after = rest;
    const std::string_view value = take_word(after);
    if (value.empty() || (file_follows && trim(after).empty())) break;
    if (takes_numbers(option.name) && !mtl_number(value)) break;
    option.values.push_back(value);
    rest = after;
  }
  return option;
}

/// Removes a file name from the start of `rest`. Without quotes, it lasts until an option or a comment.
std::string_view take_map_file(std::string_view& rest) {
  if (rest.starts_with('"')) return take_name(rest);
  const std::string_view start = rest;
  do {
    take_word(rest);
  } while (!keyword_of(rest).empty() && keyword_of(rest) != "#" && !is_map_option(keyword_of(rest)));
  return start.substr(0, start.size() - rest.size());
}

}  // namespace

std::vector<MtlLine> mtl_lines(std::string_view text) {
  std::vector<MtlLine> lines;
  while (!text.empty()) {
    const std::string_view whole = text.substr(0, std::min(text.find_first_of("\r\n"), text.size() - 1) + 1);
    text.remove_prefix(whole.size());
    std::string_view rest = whole;
    const std::string_view keyword = take_word(rest);
    lines.push_back({whole, keyword, trim(rest)});
  }
  return lines;
}

std::optional<double> mtl_number(std::string_view word) {
  std::string text(word.substr(word.starts_with('+') ? 1 : 0));
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_map_keyword(std::string_view keyword) {
  if (same_word(keyword, "map_aat")) return false;  // It only switches anti-aliasing on.
  return starts_like(keyword, "map_") || is_one_of(keyword, {"bump", "disp", "decal", "refl", "norm"});
}

MapStatement parse_map_statement(std::string_view rest) {
  MapStatement statement;
  for (rest = trim(rest); !rest.empty(); rest = trim(rest)) {
    if (is_map_option(keyword_of(rest))) {
      statement.options.push_back(take_map_option(rest, statement.file.empty()));
    } else if (statement.file.empty()) {
      statement.file = take_map_file(rest);
    } else {
      break;
    }
  }
  return statement;
}

// ---- Reading ----

namespace {

constexpr const char* other_maps = "maps other than colour, normal and emission";

bool is_black(std::span<const double> colour) {
  return std::ranges::all_of(colour, [](double channel) { return channel == 0; });
}

/// Gathers the lines of one material, which may come in any order.
class MtlMaterialReader {
 public:
  MtlMaterialReader(std::string_view name, const References& references, const std::filesystem::path& folder,
                    Target& target)
      : references_(references), folder_(folder), target_(target), material_{std::string(name)} {}

  void add(const MtlLine& line) {
    const std::string keyword = lower(line.keyword);
    if (is_map_keyword(keyword)) {
      add_map(keyword, parse_map_statement(line.rest));
    } else if (is_one_of(keyword, {"kd", "ke", "ks", "d", "tr", "ns", "pr", "pm", "ps", "pc", "aniso"})) {
      add_numbers(keyword, line.rest);
    }
  }

  Material finish() {
    material_.colour[3] = dissolve_.value_or(narrow(1 - transparency_));
    // Without a roughness of its own, a material gets the one whose highlight is as wide as its Phong exponent makes
    // it.
    material_.roughness = roughness_.value_or(std::sqrt(std::sqrt(2 / (2 + std::max(phong_exponent_, 0.0)))));

    // Programs in which a map replaces its colour write black or nothing there. Here the two are multiplied.
    const auto colour = std::span(material_.colour).first(3);
    if (!material_.colour_map.empty() && is_black(colour)) std::ranges::fill(colour, 1);
    if (!material_.emission_map.empty() && is_black(material_.emission)) material_.emission.fill(1);

    const auto is_own = [&](const std::filesystem::path& map) { return map != material_.colour_map.path; };
    if (std::ranges::any_of(other_maps_, is_own)) target_.lose(other_maps);
    if (opacity_map_ && is_own(*opacity_map_)) target_.lose("opacity maps other than the colour map's alpha");
    if (opacity_map_ && !is_own(*opacity_map_)) material_.alpha_mode = AlphaMode::blend;
    return std::move(material_);
  }

 private:
  void add_numbers(const std::string& keyword, std::string_view rest) {
    std::vector<double> numbers;
    for (const std::string_view word : split_words(rest.substr(0, rest.find('#')))) {
      const std::optional<double> number = mtl_number(word);
      if (!number) {
        target_.lose("MTL values that are not plain numbers");
        return;
      }
      numbers.push_back(narrow(*number));
    }
    if (numbers.empty()) return;
    const double first = numbers[0];
    numbers.resize(3, numbers.size() == 1 ? first : 0);  // One number is a grey.

    if (keyword == "kd") std::ranges::copy(numbers, material_.colour.begin());
    if (keyword == "ke") std::ranges::copy(numbers, material_.emission.begin());
    if (keyword == "d") dissolve_ = first;
    if (keyword == "tr") transparency_ = first;
    if (keyword == "ns") phong_exponent_ = first;
    if (keyword == "pr") roughness_ = first;
    if (keyword == "pm") material_.metallic = first;
    if (keyword == "ks" && !is_black(numbers)) target_.lose("specular colours");
    if (is_one_of(keyword, {"ps", "pc", "aniso"}) && first != 0) target_.lose("sheen, clear coat and anisotropy");
  }

  void add_map(const std::string& keyword, const MapStatement& statement) {
    if (statement.file.empty()) return;
    const std::filesystem::path file = references_.search(statement.file, folder_);
    if (keyword == "map_kd") {
      material_.colour_map = make_texture(file, statement.options);
    } else if (keyword == "map_ke") {
      material_.emission_map = make_texture(file, statement.options);
    } else if (keyword == "norm") {
      material_.normal_map = make_texture(file, statement.options);
    } else if (keyword == "map_d") {
      opacity_map_ = file;
    } else {
      other_maps_.push_back(file);
    }
  }

  Texture make_texture(const std::filesystem::path& file, const std::vector<MapOption>& options) {
    Texture texture{file, {}};
    for (const MapOption& option : options) {
      const auto number = [&](std::size_t k, double usual) {
        return k < option.values.size() ? mtl_number(option.values[k]).value_or(usual) : usual;
      };
      const std::string name = lower(option.name);
      if (name == "-s") texture.scale = {number(0, 1), number(1, 1)};
      if (name == "-o") texture.offset = {number(0, 0), number(1, 0)};
      if (name == "-clamp") texture.clamped = !option.values.empty() && same_word(option.values[0], "on");
      if (name == "-bm" && number(0, 1) != 1) target_.lose("the strength of a map");
      if (name == "-mm" && (number(0, 0) != 0 || number(1, 1) != 1)) target_.lose("the range of a map");
      if (name == "-t" && (number(0, 0) != 0 || number(1, 0) != 0)) target_.lose("the turbulence of a map");
    }
    return texture;
  }

  const References& references_;
  const std::filesystem::path& folder_;
  Target& target_;
  Material material_;
  std::optional<double> dissolve_;  ///< It goes before `transparency_`.
  double transparency_ = 0;
  std::optional<double> roughness_;
  double phong_exponent_ = 1;
  std::optional<std::filesystem::path> opacity_map_;
  std::vector<std::filesystem::path> other_maps_;
};

}  // namespace

std::string_view material_defined_by(const MtlLine& line) {
  return same_word(line.keyword, "newmtl") ? unquoted(argument_of(line.whole)) : std::string_view();
}

std::optional<std::string> mtl_text(const References& references, const std::filesystem::path& file) {
  const std::optional<std::string> bytes = references.read(file);
  if (!bytes) return std::nullopt;
  Source source(file.string(), *bytes);
  decode_text(source);
  return std::string(source.bytes());
}

std::vector<Material> parse_mtl(std::string_view text, const References& references,
                                const std::filesystem::path& folder, Target& target) {
  std::vector<Material> materials;
  std::optional<MtlMaterialReader> reader;
  for (const MtlLine& line : mtl_lines(text)) {
    if (same_word(line.keyword, "newmtl")) {
      if (reader) materials.push_back(reader->finish());
      reader.emplace(material_defined_by(line), references, folder, target);
    } else if (reader) {
      reader->add(line);
    }
  }
  if (reader) materials.push_back(reader->finish());
  return materials;
}

// ---- Writing ----

namespace {

/// Each after a space.
std::string mtl_numbers(std::span<const double> values) {
  std::string text;
  for (const double value : values) text += " " + to_text(std::isfinite(narrow(value)) ? narrow(value) : 0.0F);
  return text;
}

/// With all three numbers of `-s` and `-o`, since some readers take the file name for a missing one.
std::string map_options(const Texture& texture) {
  const Texture plain;
  std::string text;
  if (texture.scale != plain.scale) text += message(" -s{} 1", mtl_numbers(texture.scale));
  if (texture.offset != plain.offset) text += message(" -o{} 0", mtl_numbers(texture.offset));
  if (texture.clamped) text += " -clamp on";
  return text;
}

double dissolve_of(const Material& material) {
  const double alpha = material.colour[3];
  if (material.alpha_mode == AlphaMode::opaque) return 1;
  if (material.alpha_mode != AlphaMode::mask) return alpha;
  return alpha >= material.alpha_cutoff ? 1 : 0;
}

}  // namespace

std::string mtl_definition(const Material& material, TextureFiles& textures, Target& target) {
  std::string text = message("newmtl {}\n", one_line(material.name));
  const auto numbers = [&](const char* keyword, std::span<const double> values) {
    text += message("{}{}\n", keyword, mtl_numbers(values));
  };
  const auto map = [&](const char* keyword, const Texture& texture) {
    if (texture.empty()) return;
    text += message("{}{} {}\n", keyword, map_options(texture), one_line(textures.place(texture)));
    const auto [along_u, along_v] = texture.wrapping();
    if (along_u != along_v || along_u == gl::mirrored_repeat)
      target.lose("texture wrapping that is mirrored, or differs between u and v");
    if (texture.sampler.mag_filter == gl::nearest) target.lose("the nearest-pixel filter of a texture");
  };
  const double dissolve = dissolve_of(material);
  numbers("Kd", std::span(material.colour).first(3));
  numbers("d", {&dissolve, 1});
  numbers("Ke", material.emission);
  numbers("Pm", {&material.metallic, 1});
  numbers("Pr", {&material.roughness, 1});
  map("map_Kd", material.colour_map);
  if (material.alpha_mode == AlphaMode::mask || material.alpha_mode == AlphaMode::blend)
    map("map_d", material.colour_map);
  map("map_Ke", material.emission_map);
  map("norm", material.normal_map);
  for (const std::string& property : advanced_properties(material)) target.lose(property);
  return text + "\n";
}

}  // namespace meshweld::io
