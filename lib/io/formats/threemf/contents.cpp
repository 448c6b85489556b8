// A 3MF file whose meshes can be changed while all else stays as it is.
#include <utility>

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/input.hpp"
#include "formats/threemf/flatten.hpp"
#include "formats/threemf/slicers.hpp"
#include "formats/threemf/store.hpp"
#include "formats/threemf/threemf.hpp"
#include "mesh/validate.hpp"
#include "platform/progress.hpp"
#include "system/digest.hpp"

namespace meshweld::io::threemf {
namespace {

/// Of all that decides how a mesh is stored.
Digest digest_of_volume(const Mesh& mesh) {
  DigestStream digest;
  const auto add = [&](const auto& items) {
    const u64 size = std::span(items).size_bytes();
    digest.add({reinterpret_cast<const char*>(&size), sizeof size});
    digest.add({reinterpret_cast<const char*>(items.data()), size});
  };
  add(mesh.positions.data);
  for (const ElementKind& kind : element_kinds) add((mesh.*kind.elements).indices);
  for (const Column& column : mesh.faces.attributes) add(column.data);
  return digest.finish();
}

class ThreeMfContents final : public Contents {
 public:
  explicit ThreeMfContents(std::shared_ptr<Input> input)
      : Contents(input->format(), input->source().notes()), input_(std::move(input)) {
    std::vector<Mesh> geometry;
    project_ = std::make_shared<const Project>(read_project(input_->source(), geometry));
    const auto origin = std::make_shared<const Origin>(new_origin());
    for (std::size_t object = 0; object < geometry.size(); ++object) add_object(object, std::move(geometry[object]));
    for (Mesh& mesh : meshes_) {
      mesh.origin = origin;
      digests_.push_back(digest_of_volume(mesh));
    }
  }

  [[nodiscard]] std::unique_ptr<Contents> clone() const override { return std::make_unique<ThreeMfContents>(*this); }

  std::span<Mesh> meshes() override {
    for (const std::string& obstacle : obstacles_) notes()->pass_through(input_->source().name(), obstacle);
    return meshes_;
  }

  std::optional<std::string> passed_through() override {
    return obstacles_.empty() ? std::nullopt : std::optional(*obstacles_.begin());
  }

  std::vector<std::filesystem::path> named_files() override { return {}; }

  void reframe(const Reframing& change) override {
    if (project_->has_slices) {
      input_->source().fail("`scale` and `up` cannot be carried out, since its slices allow only moves in the plane",
                            ErrorCode::unsupported);
    }
    check_fits_floats(change.placement(), meshes_);
    auto moved = std::make_shared<Project>(*project_);
    for (Instance& item : moved->models[0].items) {
      item.placement = change.placement() * item.placement;
      check_fits_floats(item.placement);
    }
    project_ = std::move(moved);
    reframings_.push_back(change);
  }

  void check() const override {
    for (const Mesh& mesh : meshes_) check_mesh(mesh);
  }

  bool fit(std::size_t mesh) override {
    fit_to_model(meshes_[mesh]);
    return false;
  }

  std::vector<Showing> showings() override {
    struct Visit {
      const Instance* instance;
      Placement above;
      bool is_printed;
    };
    constexpr u64 most_instances = 3'000'000;
    std::vector<Visit> open;
    u64 instances = 0;
    const auto push = [&](const std::vector<Instance>& list, const Placement& above, bool is_printed) {
      instances += list.size();
      for (const Instance& instance : list)
        open.push_back({&instance, above, is_printed && instance.role == Role::printed});
    };
    push(project_->models[0].items, {}, true);

    std::vector<Showing> all(meshes_.size());
    while (!open.empty()) {
      const Visit visit = open.back();
      open.pop_back();
      const Placement placement = visit.above * visit.instance->placement;
      const auto [is_editable, own] = places_[visit.instance->object];
      for (u64 mesh = own.begin; is_editable && mesh < own.end; ++mesh) all[mesh].add(placement, visit.is_printed);
      instances += own.size();
      push(project_->objects[visit.instance->object].components, placement, visit.is_printed);
      if (instances > most_instances) {
        input_->source().fail(message("its components contain themselves, or make more than the limit of {} instances",
                                      with_commas(most_instances)),
                              ErrorCode::too_large);
      }
    }
    return all;
  }

  Mesh take_whole(Notes& losses) override {
    const Source& source = input_->source();
    if (!project_->unknown_requirement.empty()) {
      source.fail(message("it requires the unknown extension {}, and can only be passed through to 3MF",
                          project_->unknown_requirement),
                  ErrorCode::unsupported);
    }
    auto origin = std::make_shared<Origin>(new_origin());
    for (const Reframing& change : reframings_) change.apply_to(*origin);
    std::set<std::string> left_out = project_->not_flattened;
    const auto geometry_of = [&](std::size_t object) {
      for (Mesh& volume : volumes_of(object)) {
        make_triangles(volume);
        if (has_further_attributes(volume)) left_out.insert("attributes that were added to its meshes");
      }
      return join_volumes(volumes_of(object), project_->objects[object]);
    };
    Mesh mesh = flatten(*project_, geometry_of, source, *origin, left_out);
    if (!left_out.empty()) {
      losses.lose(source.name(), message("flattening the scene into one mesh leaves out: {}",
                                         join({left_out.begin(), left_out.end()})));
    }
    mesh.comments = project_->comments;
    mesh.origin = std::move(origin);
    return mesh;
  }

  [[nodiscard]] bool fits(const Codec& codec) const override { return &codec == &threemf_codec; }

  WriteReport write(const Codec& /*codec*/, Target& target) override {
    constexpr double text_share = 0.3;
    WriteReport report;
    for (std::size_t number = 0; number < meshes().size(); ++number) {
      Mesh& mesh = meshes_[number];
      fit_to_model(mesh);
      if (is_edited(number) && make_valid(mesh)) target.renumbered = true;
      fit_precision(mesh, target, Storage::text);
      report.vertices += mesh.vertex_count();
      report.faces += mesh.faces.size();
    }
    std::vector<EditedPart> parts = in_stage(text_share, [&] { return edited_parts(target); });
    const Stage rest(1);
    const std::string_view original = input_->source().bytes();
    if (is_archive(original)) {
      write_edited_package(original, parts, target);
      return report;
    }
    std::string model = parts.empty() ? std::string(original) : std::move(parts[0].bytes);
    if (extension_of(target.name) == "model") {
      target.sink.write(model);
    } else {
      write_new_package(std::move(model), {}, target);
    }
    return report;
  }

  bool differs_from_file(const WriteOptions& options) override {
    if (!reframings_.empty()) return true;
    for (std::size_t mesh = 0; mesh < meshes_.size(); ++mesh) {
      fit(mesh);
      if (is_edited(mesh)) return true;
      if (options.precision == Precision::float32 && !keeps_all_digits(meshes_[mesh].positions)) return true;
    }
    return false;
  }

 private:
  /// Where the meshes of an object are.
  struct Place {
    bool is_editable;
    Range meshes;
  };

  [[nodiscard]] Origin new_origin() const {
    Origin origin = input_->new_origin();
    origin.text = true;
    origin.frame.metres_per_unit = project_->models[0].metres_per_unit;
    return origin;
  }

  void add_object(std::size_t number, Mesh mesh) {
    const Object& object = project_->objects[number];
    if (mesh.vertex_count() == 0) {
      places_.push_back({false, {0, 0}});
      return;
    }
    std::string obstacle = project_->obstacle.empty() ? object.obstacle : project_->obstacle;
    std::vector<Mesh> volumes = obstacle.empty() ? split_volumes(mesh, object) : std::vector<Mesh>();
    if (volumes.empty()) {
      if (obstacle.empty()) obstacle = "whose vertices a slicer's volumes do not divide up";
      obstacles_.insert(message("a mesh {} is passed through unwelded", obstacle));
      track_triangles(mesh, object);
      places_.push_back({false, {passed_through_.size(), passed_through_.size() + 1}});
      passed_through_.push_back(std::move(mesh));
      return;
    }
    places_.push_back({true, {meshes_.size(), meshes_.size() + volumes.size()}});
    for (Mesh& volume : volumes) meshes_.push_back(std::move(volume));
  }

  std::span<Mesh> volumes_of(std::size_t object) {
    const auto [is_editable, range] = places_[object];
    return std::span(is_editable ? meshes_ : passed_through_).subspan(range.begin, range.end - range.begin);
  }

  [[nodiscard]] bool is_edited(std::size_t mesh) const { return digest_of_volume(meshes_[mesh]) != digests_[mesh]; }

  [[nodiscard]] bool is_edited(const Place& place) const {
    if (!place.is_editable) return false;
    for (u64 mesh = place.meshes.begin; mesh < place.meshes.end; ++mesh) {
      if (is_edited(mesh)) return true;
    }
    return false;
  }

  /// Uses the meshes up.
  std::vector<EditedPart> edited_parts(Target& target) {
    std::vector<std::vector<Splice>> splices(project_->models.size());
    NewVolumes new_volumes(places_.size());
    for (std::size_t number = 0; number < places_.size(); ++number) {
      const Stage stage(1.0 / static_cast<double>(places_.size() - number));
      const Object& object = project_->objects[number];
      if (is_edited(places_[number])) {
        Geometry geometry = join_volumes(volumes_of(number), object);
        new_volumes[number] = geometry.volumes;
        store_geometry(std::move(geometry), object, project_->models[object.model].part.text(), target,
                       splices[object.model]);
      }
      for (Mesh& volume : volumes_of(number)) {
        untrack_triangles(volume);
        lose_attributes(volume, target);
        volume = Mesh();
      }
    }

    const bool edits_meshes = !std::ranges::all_of(splices, &std::vector<Splice>::empty);
    if (!reframings_.empty()) store_items(project_->models[0], splices[0]);

    std::vector<EditedPart> parts;
    for (std::size_t model = 0; model < splices.size(); ++model) {
      const XmlPart& part = project_->models[model].part;
      if (!splices[model].empty()) parts.push_back({part.entry, apply_splices(part.text(), std::move(splices[model]))});
    }
    if (!parts.empty() && project_->without_signature) {
      target.report_loss("the digital signature would no longer match, and is removed");
      parts.push_back(*project_->without_signature);
    }
    if (!edits_meshes) return parts;
    for (const std::string& loss : project_->spoilt_by_edits) target.report_loss(loss);
    for (EditedPart& part : update_slicer_settings(*project_, new_volumes)) parts.push_back(std::move(part));
    return parts;
  }

  std::shared_ptr<Input> input_;
  std::shared_ptr<const Project> project_;
  std::vector<Mesh> meshes_;
  std::vector<Digest> digests_;  ///< Of each mesh as it was read.
  std::vector<Mesh> passed_through_;
  std::vector<Place> places_;  ///< One for each object.
  std::vector<Reframing> reframings_;
  std::set<std::string> obstacles_;  ///< As warnings.
};

}  // namespace

std::unique_ptr<Contents> open_package(std::shared_ptr<Input> input) {
  return std::make_unique<ThreeMfContents>(std::move(input));
}

}  // namespace meshweld::io::threemf
