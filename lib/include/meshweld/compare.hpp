#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "meshweld/execution.hpp"
#include "meshweld/mesh.hpp"
#include "meshweld/tolerance.hpp"

// Whether two meshes are the same, whatever their order, indexing or format. Link `meshweld::io`.
namespace meshweld {

/// Names are as in `MeshWeldOptions`, and may be "material" too.
struct CompareOptions {
  double tolerance = 0;  ///< How far apart two corners may be.
  std::vector<std::string> ignore{};
  std::optional<double> normal_angle{};  ///< In degrees.
  std::map<std::string, double> attribute_tolerances{};
  Execution execution{};
};

/// A face, line or point that has no equal in the other mesh.
struct Mismatch {
  enum class Element { face, line, point };
  enum class Kind {
    moved,      ///< Its nearest counterpart is `deviation` away at `position`.
    flipped,    ///< The other mesh has it with the opposite winding.
    attribute,  ///< The other mesh has it with `attribute` off by `deviation`.
    missing,    ///< Only one mesh has it.
  };

  Element element = Element::face;
  Kind kind = Kind::missing;
  std::optional<std::uint64_t> index_a, index_b;  ///< Its number in each mesh, from 0.
  std::array<double, 3> position{};               ///< The corner that differs most, or else the first.
  double deviation = 0;
  std::string attribute{};
};

struct Comparison {
  struct Counts {
    std::uint64_t faces = 0, lines = 0, points = 0;
    bool operator==(const Counts&) const = default;
  };
  struct Side {
    Counts compared;
    Counts unmatched;
    std::vector<std::string> extra_attributes;  ///< Those that the other mesh lacks.
  };

  Side a, b;
  double largest_deviation = 0;  ///< Between corners that correspond.
  std::map<std::string, double>
      attribute_deviations;          ///< The largest for each attribute that differs; 0 for a name or a list.
  std::vector<Mismatch> mismatches;  ///< The first few.
  std::vector<std::string> notes;    ///< What was allowed for because the formats differ.
  double tolerance = 0;              ///< The distance that was used.

  [[nodiscard]] bool same() const {
    return a.unmatched == Counts{} && b.unmatched == Counts{} && a.extra_attributes.empty() &&
           b.extra_attributes.empty();
  }
};

/// Compares faces, lines and points with their winding and attributes; docs/golden-tests.md has the rules. It fits
/// the meshes to each other in place: move them in to spare a copy.
MESHWELD_API Comparison compare_meshes(Mesh a, Mesh b, const CompareOptions& options = {});

/// The same under a tolerance that may be a percentage of the larger diagonal, in place of `options.tolerance`.
MESHWELD_API Comparison compare_meshes(Mesh a, Mesh b, const Tolerance& tolerance, const CompareOptions& options);

/// The result in lines of words, which may change between releases.
MESHWELD_API std::string explain(const Comparison& result, const std::string& name_a = "A",
                                 const std::string& name_b = "B");

/// A hash of the geometry and its winding, such as "mw1-" and 32 digits, that no order or indexing changes and that
/// is safe to store. docs/golden-tests.md defines it.
MESHWELD_API std::string fingerprint(const Mesh& mesh);

}  // namespace meshweld
