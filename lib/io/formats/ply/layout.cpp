#include "formats/ply/layout.hpp"

#include <cmath>
#include <limits>

#include "formats/ply/half.hpp"
#include "mesh/columns.hpp"
#include "mesh/consensus.hpp"

namespace meshweld::io {
namespace {

/// A name that cannot break a header.
std::string as_word(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return c == ' ' || is_control(c); }, '_');
  return name.empty() ? "unnamed" : name;
}

std::string property_name(const Column& column, u32 component) {
  if (!column.component_names.empty()) return as_word(column.component_names[component]);
  const std::string_view name = column.usage == Usage::by_name ? column.name : customary_name(column.usage);
  const auto* known = std::ranges::find(customary_components, name, &ComponentNames::column);
  if (known != customary_components.end() && column.components > 1 && column.components <= 4 &&
      !known->components[column.components - 1].empty()) {
    return std::string(known->components[component]);
  }
  return column.components > 1 ? message("{}_{}", as_word(column.name), component) : as_word(column.name);
}

void add_columns(PlyOutputTable& table, std::span<const Column> columns) {
  for (const Column& column : columns) {
    for (u32 c = 0; c < column.components; ++c) {
      table.outputs.push_back({{property_name(column, c), {column.type}, column.is_list()},
                               stream_of(components_of(column, c, 1)),
                               column.is_list() ? column.offsets.data() : nullptr});
    }
  }
}

bool holds(Scalar type, double value) {
  return with_type(type, [&]<class T>(T /*zero*/) {
    if constexpr (std::is_integral_v<T>) {
      return value >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
             value < static_cast<double>(std::numeric_limits<T>::max()) + 1 && value == std::floor(value);
    } else {
      return !is_finite(value) || (std::abs(value) <= std::numeric_limits<T>::max() && static_cast<T>(value) == value);
    }
  });
}

bool same_property(const PlyProperty& a, const PlyProperty& b) {
  return a.list == b.list && (same_word(a.name, b.name) || (a.lists_corners && b.lists_corners));
}

bool has_corner_list(const PlyElement& element) {
  return std::ranges::any_of(element.properties, &PlyProperty::lists_corners);
}

/// Moves the items that match one of `earlier` to the front, in its order, and returns what each matched.
template <class Item, class Earlier, class Matches>
std::vector<const Earlier*> follow_order(std::vector<Item>& items, const std::vector<Earlier>& earlier,
                                         const Matches& matches) {
  std::vector<const Earlier*> matched;
  for (const Earlier& model : earlier) {
    const auto next = items.begin() + static_cast<std::ptrdiff_t>(matched.size());
    const auto found = std::find_if(next, items.end(), [&](const Item& item) { return matches(item, model); });
    if (found == items.end()) continue;
    std::rotate(next, found, found + 1);
    matched.push_back(&model);
  }
  matched.resize(items.size(), nullptr);
  return matched;
}

}  // namespace

bool is_colour(const PlyProperty& property) { return meaning_of(property.name).column == "color"; }

bool is_uv(const PlyProperty& property) {
  return meaning_of(property.name).column == "uv" || same_word(property.name, "texcoord");
}

PlyLayout::PlyLayout(const Mesh& mesh, const PlyHeader& earlier_header, const Target& target, bool text)
    : target_(target), text_(text), from_text_(origin_of(mesh).text) {
  const std::vector<PlyElement>& earlier = earlier_header.elements;
  const auto had = [&](const auto& test) { return std::ranges::any_of(earlier, test); };
  const auto is_face = [](const PlyElement& e) { return same_word(e.name, "face") && has_corner_list(e); };
  const auto is_edge = [&](const PlyElement& e) {
    return same_word(e.name, "edge") && e.rows == 0 && !e.properties.empty();
  };
  const auto is_table = [&](const char* name) {
    return std::ranges::any_of(mesh.tables, [&](const Table& t) { return same_word(t.name, name); });
  };
  // Below 2^31 an index has the same bits signed as unsigned, and more readers take "int".
  const Scalar index_type = target.vertex_total(mesh) <= 1U << 31 ? Scalar::int32 : Scalar::uint32;
  const auto indices = [&](const Elements& elements, u32 first, u32 step) {
    const auto* data = reinterpret_cast<const std::byte*>(elements.indices.data());
    return Stream{elements.indices.empty() ? nullptr : data + 4 * first, 4 * step, 1, index_type};
  };

  PlyOutputTable vertices{"vertex", mesh.vertex_count(), {}, target.own_vertices(mesh), target.vertex_total(mesh)};
  for (u32 c = 0; c < mesh.positions.components; ++c) {
    vertices.outputs.push_back({{std::string(customary_components[0].components[c]), {mesh.positions.type}},
                                stream_of(components_of(mesh.positions, c, 1))});
  }
  add_columns(vertices, mesh.attributes);
  tables.push_back(std::move(vertices));
  if (const Elements& faces = mesh.faces; faces.size() != 0 || had(is_face)) {
    const PlyOutput corners{{.name = "vertex_indices", .type = {index_type}, .list = true, .lists_corners = true},
                            indices(faces, 0, 1),
                            faces.offsets.empty() ? nullptr : faces.offsets.data(),
                            faces.arity};
    tables.push_back({"face", faces.size(), {corners}, target.own_faces(mesh), target.face_total(mesh)});
    add_columns(tables.back(), faces.attributes);
  }
  if (const Elements& lines = mesh.lines; lines.size() != 0 || (had(is_edge) && !is_table("edge"))) {
    const std::vector<PlyOutput> ends{{{"vertex1", {index_type}}, indices(lines, 0, 2)},
                                      {{"vertex2", {index_type}}, indices(lines, 1, 2)}};
    add_columns(tables.emplace_back(PlyOutputTable{"edge", lines.size(), ends}), lines.attributes);
  }
  for (const Table& table : mesh.tables) {
    tables.push_back({as_word(table.name), table.rows, {}, {0, target.writes_frame() ? table.rows : 0}});
    add_columns(tables.back(), table.columns);
  }

  const auto matched = follow_order(tables, earlier, [&](const PlyOutputTable& table, const PlyElement& element) {
    const bool lists_corners = std::ranges::any_of(table.outputs, [&](const PlyOutput& output) {
      const PlyProperty& p = output.property;
      return p.lists_corners || (p.list && is_one_of(p.name, {"vertex_indices", "vertex_index"}));
    });
    return same_word(table.name, element.name) && lists_corners == has_corner_list(element);
  });
  for (std::size_t t = 0; t < tables.size(); ++t) restore(tables[t], matched[t]);
}

void PlyLayout::restore(PlyOutputTable& table, const PlyElement* earlier) {
  std::vector<const PlyProperty*> matched(table.outputs.size(), nullptr);
  if (earlier != nullptr) {
    table.name = earlier->name;
    matched = follow_order(table.outputs, earlier->properties,
                           [](const PlyOutput& o, const PlyProperty& p) { return same_property(o.property, p); });
  }
  for (std::size_t p = 0; p < matched.size(); ++p) {
    const bool position =
        same_word(table.name, "vertex") && meaning_of(table.outputs[p].property.name).column == "position";
    choose_types(table.outputs[p], table.rows, matched[p], position);
  }
}

void PlyLayout::choose_types(PlyOutput& output, u64 rows, const PlyProperty* earlier, bool position) {
  PlyProperty& property = output.property;
  const Stream numbers = output.numbers;
  const u64 count = output.start(rows);
  const auto all_fit = [&](PlyType type) {
    // Text keeps its header's type whatever digits it holds.
    const bool same = type.scalar == numbers.type && (!type.half || (text_ && from_text_));
    const auto misfit = [&](u64 i) {
      return type.half ? !fits_half(numbers.number(i, 0)) : !holds(type.scalar, numbers.number(i, 0));
    };
    return same || holds_throughout(parallel_find(count, misfit) == count);
  };
  if (earlier != nullptr) {
    property.name = earlier->name;
    property.count_type = earlier->count_type;
    property.type.sized_name = earlier->type.sized_name;
  }
  const Precision precision = target_.options.precision;
  const bool type_was_asked =
      position ? precision != Precision::keep : precision == Precision::float32 && is_uv(property);
  // In a type of another scale, the same number is another colour.
  const bool rescales =
      earlier != nullptr && is_colour(property) && full_colour(earlier->type.scalar) != full_colour(numbers.type);
  const bool free = !type_was_asked && !rescales;
  const bool label_only =
      position && text_ &&
      (from_text_ || (numbers.type == Scalar::float32 && !(earlier != nullptr && earlier->type.half)));
  // Whether text becomes floats has been settled for the three axes together.
  const bool settled = position && from_text_ && earlier != nullptr && earlier->type.scalar == Scalar::float32;
  if (earlier != nullptr && free && (label_only || (!settled && all_fit(earlier->type)))) {
    property.type = earlier->type;
  } else if (numbers.type == Scalar::int64 || numbers.type == Scalar::uint64) {
    if (all_fit({Scalar::int32})) property.type.scalar = Scalar::int32;  // Few readers know 64-bit integers.
  }
  if (property.list) {
    const auto too_long = [&](u64 r) {
      return !holds(property.count_type.scalar, static_cast<double>(output.start(r + 1) - output.start(r)));
    };
    const u64 checked = output.offsets != nullptr ? rows : std::min<u64>(rows, 1);
    if (!holds_throughout(parallel_find(checked, too_long) == checked)) property.count_type.scalar = Scalar::uint32;
  }

  if (!text_ && (property.type.half || property.type.scalar != numbers.type)) convert(output, count);
}

void PlyLayout::convert(PlyOutput& output, u64 count) {
  const Stream numbers = output.numbers;
  const Scalar type = output.property.type.stored();
  std::byte* data = converted_.emplace_back(count * size_of(type)).data();
  if (output.property.type.half) {
    parallel_for(count, [=](u64 i) { reinterpret_cast<u16*>(data)[i] = to_half(numbers.number(i, 0)); });
  } else {
    with_type(type, [&]<class T>(T /*zero*/) {
      parallel_for(count, [=](u64 i) { reinterpret_cast<T*>(data)[i] = static_cast<T>(numbers.number(i, 0)); });
    });
  }
  output.numbers = {data, size_of(type), 1, type};
}

}  // namespace meshweld::io
