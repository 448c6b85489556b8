// Finds the parts of a package, and links the objects in them.
#include "formats/threemf/project.hpp"

#include "formats/threemf/slicers.hpp"
#include "platform/progress.hpp"

namespace meshweld::io::threemf {
namespace {

class ProjectReader {
 public:
  ProjectReader(const Source& source, std::vector<Mesh>& geometry)
      : source_(source), package_(source), geometry_(geometry) {}

  Project run() {
    if (is_archive(source_.bytes())) {
      add_model(root_model_name());
    } else {
      const std::string_view text = source_.bytes();
      read_model({source_.name(), {text.begin(), text.end()}}, project_, geometry_);
    }
    // Linking may read further models, which moves the objects and adds to them.
    std::vector<Instance> items = std::move(project_.models[0].items);
    for (Instance& item : items) link(item, 0);
    project_.models[0].items = std::move(items);
    for (std::size_t o = 0; o < project_.objects.size(); ++o) {
      std::vector<Instance> components = std::move(project_.objects[o].components);
      for (Instance& component : components) link(component, project_.objects[o].model);
      project_.objects[o].components = std::move(components);
    }
    read_slicer_settings(package_, project_);
    note_other_parts();
    return std::move(project_);
  }

 private:
  std::string root_model_name() {
    const Stage stage(0);
    const XmlPart relationships = package_.read(root_relationships_name);
    std::string name;
    std::vector<Splice> signatures;
    bool is_in_signature = false;
    const auto on_start = [&](const Element& element) {
      const std::string_view type = element.find("Type").value_or("");
      if (type == model_relationship && name.empty()) name = element.find("Target").value_or("");
      if (is_in_signature || type.find("/digital-signature/") == std::string_view::npos) return;
      is_in_signature = true;
      signatures.push_back({element.tag, ""});
    };
    const auto on_end = [&](u64 end) {
      if (std::exchange(is_in_signature, false)) signatures.back().place.end = end;
    };
    parse_xml(relationships, Namespaces::resolve, on_start, on_end);
    if (!signatures.empty())
      project_.without_signature = {relationships.entry, apply_splices(relationships.text(), std::move(signatures))};
    if (name.empty()) relationships.fail_at(0, "it names no 3D model, so this is no 3MF file");
    return name;
  }

  std::size_t add_model(const std::string& name) {
    constexpr double unpack_share = 0.15;
    const auto [known, is_new] = model_of_key_.emplace(part_key(name), project_.models.size());
    if (!is_new) return known->second;
    const Stage whole(package_.share_of(name));
    XmlPart part = in_stage(unpack_share, [&] { return package_.read(name); });
    const Stage rest(1);
    read_model(std::move(part), project_, geometry_);
    if (project_.models.back().metres_per_unit != project_.models[0].metres_per_unit)
      source_.warn("its model parts declare different units; that of the root model counts for all");
    return known->second;
  }

  void link(Instance& instance, std::size_t model) {
    const auto refuse = [&](const std::string& cause) { project_.models[model].part.fail_at(instance.tag, cause); };
    if (!instance.path.empty() && !package_.has(instance.path))
      refuse(message("the package has no part {}", quote(instance.path)));
    const std::size_t holder = instance.path.empty() ? model : add_model(instance.path);
    const std::map<u32, std::size_t>& objects = project_.models[holder].object_of_id;
    if (!objects.contains(instance.id)) refuse(message("there is no object {}", instance.id));
    instance.object = objects.at(instance.id);
  }

  void note_other_parts() {
    std::set<std::string> textures;
    for (const Model& model : project_.models) {
      for (const auto& [id, texture] : model.textures) textures.insert(part_key(texture.path));
    }
    for (const std::string& key : package_.keys()) {
      const bool is_plumbing = key == "[content_types].xml" || key.ends_with(".rels");
      if (is_plumbing || model_of_key_.contains(key) || textures.contains(key)) continue;
      if (key.ends_with(".png") || key.ends_with(".jpg") || key.ends_with(".jpeg")) {
        project_.not_flattened.insert("thumbnails");
      } else if (key.ends_with(".config") || key.starts_with("cura/")) {
        project_.not_flattened.insert("slicer settings");
      } else {
        project_.not_flattened.insert("other parts of the package");
      }
    }
  }

  const Source& source_;
  Package package_;
  std::vector<Mesh>& geometry_;
  Project project_;
  std::map<std::string, std::size_t> model_of_key_;
};

}  // namespace

Project read_project(const Source& source, std::vector<Mesh>& geometry) {
  return ProjectReader(source, geometry).run();
}

}  // namespace meshweld::io::threemf
