#include "formats/obj/read_mtl.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/obj/mtl_syntax.hpp"
#include "formats/obj/statements.hpp"
#include "formats/text/decode.hpp"
#include "mesh/floats.hpp"

namespace meshweld::io {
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

}  // namespace meshweld::io
