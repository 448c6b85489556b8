#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/codec.hpp"
#include "mesh/reframing.hpp"

namespace meshweld::io {

/// The numbers, in order, of meshes that lie in one space and are pieces of one surface.
using MeshGroup = std::vector<std::size_t>;

/// Where a scene puts a group of meshes.
struct Showing {
  std::vector<Placement> placements{};  ///< Those that a viewer shows.
  double stretch = 0;                   ///< The largest of those, and of any that are hidden. 0 if there are none.

  void add(const Placement& placement, bool is_shown) {
    if (is_shown) placements.push_back(placement);
    stretch = std::max(stretch, placement.stretch());
  }
};

/// What stands behind a `Document`: the meshes of a file, and all else that its format has to give back.
class Contents {
 public:
  Contents(std::string format, std::shared_ptr<Notes> notes) : format_(std::move(format)), notes_(std::move(notes)) {}
  Contents(const Contents&) = default;
  Contents& operator=(const Contents&) = delete;
  virtual ~Contents() = default;

  [[nodiscard]] virtual std::unique_ptr<Contents> clone() const = 0;

  /// The usual extension of the file.
  [[nodiscard]] const std::string& format() const { return format_; }
  /// Those of the job that read it.
  [[nodiscard]] const std::shared_ptr<Notes>& notes() const { return notes_; }

  /// They stay where they are. A scene reads them when they are first asked for.
  virtual std::span<Mesh> meshes() = 0;

  /// Each mesh is in just one.
  virtual std::vector<MeshGroup> groups() {
    std::vector<MeshGroup> alone;
    for (std::size_t mesh = 0; mesh < meshes().size(); ++mesh) alone.push_back({mesh});
    return alone;
  }

  /// One for each group. Empty if all are shown once, as they are stored.
  virtual std::vector<Showing> showings() { return {}; }
  /// Makes compressed geometry a part of `meshes`. Unless it has been called before, those may move.
  virtual void decode() {}
  virtual bool has_normal_maps() { return false; }
  /// The other files that it names, whether or not they exist.
  virtual std::vector<std::filesystem::path> named_files() = 0;

  /// If it has geometry that is not among `meshes`, the warning that says why.
  virtual std::optional<std::string> passed_through() { return std::nullopt; }

  /// Whether some faces are among `meshes` only as lists of points, as those of a strip are.
  virtual bool has_strips() { return false; }

  /// Scales and turns all that it shows. A scene changes where it places its meshes, and not the meshes.
  virtual void reframe(const Reframing& change) {
    for (Mesh& mesh : meshes()) change.apply_to(mesh);
  }

  /// Runs `check_mesh` on those that have been handed out. The calls below trust them.
  virtual void check() const = 0;

  /// Makes an edited mesh one that the format can hold, so that its vertices can be counted as they will be written.
  /// Returns whether that has given it back the vertices that it had in the file.
  virtual bool fit(std::size_t /*mesh*/) { return false; }

  /// Calls `use` with all that the file shows as one mesh, edits included. What that cannot hold goes to `losses`.
  virtual void with_whole(Notes& losses, Callback<const Mesh&> use) { use(take_whole(losses)); }
  /// The same mesh, for which the contents may give up their own.
  virtual Mesh take_whole(Notes& losses) = 0;

  /// Whether it can be written in a format as it is. For any other it is made one mesh first.
  [[nodiscard]] virtual bool fits(const Codec& codec) const = 0;
  /// Writes it in such a format. That may use the contents up.
  virtual WriteReport write(const Codec& codec, Target& target) = 0;

  /// Whether writing it back with these options would say anything else than its file does. Layout and spelling make no
  /// difference.
  virtual bool differs_from_file(const WriteOptions& options) = 0;

 private:
  std::string format_;
  std::shared_ptr<Notes> notes_;
};

}  // namespace meshweld::io
