#include "formats/ply/layout.hpp"

#include <cmath>
#include <limits>
#include <set>

#include "formats/ply/half.hpp"
#include "mesh/columns.hpp"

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

void restore_names(PlyOutputTable& table, const PlyElement& earlier) {
  table.name = earlier.name;
  const std::vector<const PlyProperty*> matched =
      follow_order(table.outputs, earlier.properties,
                   [](const PlyOutput& o, const PlyProperty& p) { return same_property(o.property, p); });
  for (std::size_t p = 0; p < matched.size() && matched[p] != nullptr; ++p) {
    PlyOutput& output = table.outputs[p];
    output.earlier = matched[p];
    output.property.name = matched[p]->name;
    output.property.count_type = matched[p]->count_type;
    output.property.type.sized_name = matched[p]->type.sized_name;
  }
}

/// A property gets the type that it had or, if it has 64 bits, which few readers know, "int". But all values have to
/// fit.
struct TypeChooser {
  Precision precision;
  bool text;
  bool from_text;

  struct Candidate {
    PlyType type;
    bool is_sure;  ///< Whatever the values.
  };

  /// The best first.
  [[nodiscard]] std::vector<Candidate> candidates_for(const PlyOutputTable& table, const PlyOutput& output) const {
    std::vector<Candidate> candidates;
    const Scalar own = output.numbers.type;
    if (const PlyProperty* earlier = output.earlier) {
      const PlyType type = earlier->type;
      const bool position = same_word(table.name, "vertex") && meaning_of(earlier->name).column == "position";
      const bool type_was_asked =
          position ? precision != Precision::keep : precision == Precision::float32 && is_uv(*earlier);
      // In a type of another scale, the same number is another colour.
      const bool rescales = is_colour(*earlier) && full_colour(type.scalar) != full_colour(own);
      // Text keeps its header's type whatever digits it holds.
      const bool label_only = position && text && (from_text || (own == Scalar::float32 && !type.half));
      const bool is_same = type.scalar == own && (!type.half || (text && from_text));
      // Whether text becomes floats has been settled for the three axes together.
      const bool settled = position && from_text && type.scalar == Scalar::float32;
      if (!type_was_asked && !rescales && (label_only || !settled)) candidates.push_back({type, label_only || is_same});
    }
    if (own == Scalar::int64 || own == Scalar::uint64) {
      candidates.push_back({output.property.type, false});
      candidates.back().type.scalar = Scalar::int32;
    }
    return candidates;
  }

  [[nodiscard]] bool needs_values(const PlyOutputTable& table) const {
    return std::ranges::any_of(table.outputs, [&](const PlyOutput& output) {
      return output.property.list || !std::ranges::all_of(candidates_for(table, output), &Candidate::is_sure);
    });
  }

  /// For each property, whether each of its candidates fits, and then whether the lengths of its lists do.
  [[nodiscard]] Facts facts_of(const PlyOutputTable& table) const {
    Facts facts;
    for (const PlyOutput& output : table.outputs) {
      for (const Candidate& candidate : candidates_for(table, output))
        facts.push_back(candidate.is_sure || values_fit(output, table.rows, candidate.type));
      facts.push_back(!output.property.list || lengths_fit(output, table.rows));
    }
    return facts;
  }

  [[nodiscard]] std::vector<PlyProperty> properties_of(const PlyOutputTable& table, const Facts& facts) const {
    std::vector<PlyProperty> properties;
    auto next_fact = facts.begin();
    for (const PlyOutput& output : table.outputs) {
      std::optional<PlyType> best;
      for (const Candidate& candidate : candidates_for(table, output)) {
        if (*next_fact && !best) best = candidate.type;
        ++next_fact;
      }
      PlyProperty& property = properties.emplace_back(output.property);
      property.type = best.value_or(property.type);
      if (!*next_fact) property.count_type.scalar = Scalar::uint32;
      ++next_fact;
    }
    keep_colour_channels_alike(table, properties);
    return properties;
  }

  /// Where only some channels fit the type that all had, none gets it: readers take one scale for a colour.
  static void keep_colour_channels_alike(const PlyOutputTable& table, std::vector<PlyProperty>& properties) {
    std::set<Scalar> types;
    std::set<Scalar> earlier_types;
    for (std::size_t p = 0; p < properties.size(); ++p) {
      if (!is_colour(properties[p]) || table.outputs[p].earlier == nullptr) continue;
      types.insert(properties[p].type.scalar);
      earlier_types.insert(table.outputs[p].earlier->type.scalar);
    }
    if (types.size() <= earlier_types.size()) return;
    for (std::size_t p = 0; p < properties.size(); ++p) {
      if (is_colour(properties[p])) properties[p].type = table.outputs[p].property.type;
    }
  }

  static bool values_fit(const PlyOutput& output, u64 rows, PlyType type) {
    const auto is_misfit = [&](u64 i) {
      return type.half ? !fits_half(output.numbers.number(i, 0)) : !holds(type.scalar, output.numbers.number(i, 0));
    };
    return parallel_find(output.start(rows), is_misfit) == output.start(rows);
  }

  static bool lengths_fit(const PlyOutput& output, u64 rows) {
    const auto is_too_long = [&](u64 row) {
      return !holds(output.property.count_type.scalar, static_cast<double>(output.start(row + 1) - output.start(row)));
    };
    const u64 checked = output.offsets != nullptr ? rows : std::min<u64>(rows, 1);
    return parallel_find(checked, is_too_long) == checked;
  }
};

/// Gives the `count` numbers of an output the bits of its type, in `room`.
void store_as_its_type(PlyOutput& output, u64 count, Array<std::byte>& room) {
  const Stream numbers = output.numbers;
  const Scalar type = output.property.type.stored();
  room.resize(count * size_of(type));
  std::byte* data = room.data();
  if (output.property.type.half) {
    parallel_for(count, [=](u64 i) { reinterpret_cast<u16*>(data)[i] = to_half(numbers.number(i, 0)); });
  } else {
    with_type(type, [&]<class T>(T /*zero*/) {
      parallel_for(count, [=](u64 i) { reinterpret_cast<T*>(data)[i] = static_cast<T>(numbers.number(i, 0)); });
    });
  }
  output.numbers = {data, size_of(type), 1, type};
}

}  // namespace

bool is_colour(const PlyProperty& property) { return meaning_of(property.name).column == "color"; }

bool is_uv(const PlyProperty& property) {
  return meaning_of(property.name).column == "uv" || same_word(property.name, "texcoord");
}

std::vector<PlyOutputTable> PlyLayout::lay_out(const Mesh& mesh) const {
  std::vector<PlyOutputTable> tables;
  const std::vector<PlyElement>& earlier = earlier_.elements;
  const auto had = [&](const auto& test) { return std::ranges::any_of(earlier, test); };
  const auto is_face = [](const PlyElement& e) { return same_word(e.name, "face") && has_corner_list(e); };
  const auto is_edge = [&](const PlyElement& e) {
    return same_word(e.name, "edge") && e.rows == 0 && !e.properties.empty();
  };
  const auto is_table = [&](const char* name) {
    return std::ranges::any_of(mesh.tables, [&](const Table& t) { return same_word(t.name, name); });
  };
  // Below 2^31 an index has the same bits signed as unsigned, and more readers take "int".
  const Scalar index_type = vertex_count_ <= 1U << 31 ? Scalar::int32 : Scalar::uint32;
  const auto indices = [&](const Elements& elements, u32 first, u32 step) {
    const auto* data = reinterpret_cast<const std::byte*>(elements.indices.data());
    return Stream{elements.indices.empty() ? nullptr : data + 4 * first, 4 * step, 1, index_type};
  };

  PlyOutputTable vertices{"vertex", mesh.vertex_count(), {}, Rows::vertices};
  for (u32 c = 0; c < mesh.positions.components; ++c) {
    vertices.outputs.push_back({{std::string(customary_components[0].components[c]), {mesh.positions.type}},
                                stream_of(components_of(mesh.positions, c, 1))});
  }
  add_columns(vertices, mesh.attributes);
  tables.push_back(std::move(vertices));
  if (const Elements& faces = mesh.faces; face_count_ != 0 || had(is_face)) {
    const PlyOutput corners{{.name = "vertex_indices", .type = {index_type}, .list = true, .lists_corners = true},
                            indices(faces, 0, 1),
                            faces.offsets.empty() ? nullptr : faces.offsets.data(),
                            faces.arity};
    tables.push_back({"face", faces.size(), {corners}, Rows::faces});
    add_columns(tables.back(), faces.attributes);
  }
  if (const Elements& lines = mesh.lines; lines.size() != 0 || (had(is_edge) && !is_table("edge"))) {
    const std::vector<PlyOutput> ends{{{"vertex1", {index_type}}, indices(lines, 0, 2)},
                                      {{"vertex2", {index_type}}, indices(lines, 1, 2)}};
    add_columns(tables.emplace_back(PlyOutputTable{"edge", lines.size(), ends}), lines.attributes);
  }
  for (const Table& table : mesh.tables) {
    tables.push_back({as_word(table.name), table.rows});
    add_columns(tables.back(), table.columns);
  }

  const auto matched = follow_order(tables, earlier, [&](const PlyOutputTable& table, const PlyElement& element) {
    const bool lists_corners = std::ranges::any_of(table.outputs, [&](const PlyOutput& output) {
      const PlyProperty& p = output.property;
      return p.lists_corners || (p.list && is_one_of(p.name, {"vertex_indices", "vertex_index"}));
    });
    return same_word(table.name, element.name) && lists_corners == has_corner_list(element);
  });
  for (std::size_t t = 0; t < tables.size(); ++t) {
    if (matched[t] != nullptr) restore_names(tables[t], *matched[t]);
  }
  return tables;
}

PlyLayout::PlyLayout(MeshRows& rows, const PlyHeader& earlier, const WriteOptions& options, bool text)
    : earlier_(earlier), vertex_count_(rows.vertex_count()), face_count_(rows.face_count()), text_(text) {
  const TypeChooser chooser{options.precision, text, origin_of(rows.outline()).text};
  const std::vector<PlyOutputTable> tables = lay_out(rows.outline());
  for (std::size_t t = 0; t < tables.size(); ++t) {
    const PlyOutputTable& table = tables[t];
    const auto facts_of = [&](const Mesh& block) { return chooser.facts_of(lay_out(block)[t]); };
    const Facts facts =
        table.kind && chooser.needs_values(table) ? rows.gather(*table.kind, facts_of) : chooser.facts_of(table);
    u64 count = table.rows;
    if (table.kind) count = table.kind == Rows::vertices ? vertex_count_ : face_count_;
    elements_.push_back({table.name, count, chooser.properties_of(table, facts)});
  }
}

std::vector<PlyOutputTable> PlyLayout::tables_of(const Mesh& block, std::deque<Array<std::byte>>& converted) const {
  std::vector<PlyOutputTable> tables = lay_out(block);
  for (std::size_t t = 0; t < tables.size(); ++t) {
    for (std::size_t p = 0; p < tables[t].outputs.size(); ++p) {
      PlyOutput& output = tables[t].outputs[p];
      output.property = elements_[t].properties[p];
      const PlyType& type = output.property.type;
      if (!text_ && (type.half || type.scalar != output.numbers.type))
        store_as_its_type(output, output.start(tables[t].rows), converted.emplace_back());
    }
  }
  return tables;
}

}  // namespace meshweld::io
