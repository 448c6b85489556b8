// Both families write <config><object id="...">. In it, a <volume> or <part> has either a range of the object's
// triangles, from `firstid` to `lastid`, or the `id` of a component. Elements at either level may have a `face_count`.
// Its role stands in its `subtype`, or in a <metadata> inside it.
#include "formats/threemf/slicers.hpp"

#include <algorithm>
#include <utility>

#include "platform/progress.hpp"

namespace meshweld::io::threemf {
namespace {

constexpr std::array settings_names{"Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config"};

/// PrusaSlicer 3 paints by triangle number in this part.
constexpr const char* painting_name = "Metadata/Slic3r_facets_annotation.json";

/// PrusaSlicer's names come first. Like the slicers, it takes any other for a printed part.
Role role_named(std::string_view name) {
  if (is_one_of(name, {"NegativeVolume", "negative_part"})) return Role::negative;
  const bool is_helper = is_one_of(name, {"ParameterModifier", "SupportBlocker", "SupportEnforcer", "modifier_part",
                                          "support_blocker", "support_enforcer"});
  return is_helper ? Role::helper : Role::printed;
}

Role role_stated_by(const Element& element) {
  if (element.name != "metadata") return role_named(element.find("subtype").value_or(""));
  const std::string_view key = element.find("key").value_or("");
  const std::string_view value = element.find("value").value_or("");
  if (key == "modifier") return value == "1" ? Role::helper : Role::printed;  // Older files have only this.
  return key == "volume_type" || key == "part_type" ? role_named(value) : Role::printed;
}

class SettingsReader {
 public:
  SettingsReader(XmlPart part, Project& project) : project_(project), settings_{std::move(part)} {
    for (const auto& [id, owner] : project.models[0].object_of_id) {
      for (Instance& component : project.objects[owner].components)
        components_[{owner, component.id}].instances.push_back(&component);
    }
  }

  void run() {
    settings_.part.require_utf8();
    const auto on_start = [&](const Element& element) { enter(element); };
    const auto on_end = [&](u64 /*end*/) { open_.pop_back(); };
    parse_xml(settings_.part, Namespaces::ignore, on_start, on_end);  // PrusaSlicer declares no prefix here.
    for (auto& [object, volumes] : volumes_) set_volumes(project_.objects[object], std::move(volumes));
    project_.settings.push_back(std::move(settings_));
  }

 private:
  /// What an element speaks of.
  struct Subject {
    std::optional<std::size_t> object{};
    std::optional<std::size_t> volume{};
    Instance* component = nullptr;
  };

  /// The components of an object that have one id. Their parts are listed in the same order.
  struct Components {
    std::vector<Instance*> instances;
    std::size_t listed = 0;

    Instance* take_next() { return instances[std::min(listed++, instances.size() - 1)]; }
  };

  void enter(const Element& element) {
    Subject subject = open_.back();
    if (element.name == "object") {
      const std::map<u32, std::size_t>& objects = project_.models[0].object_of_id;
      const auto found = objects.find(element.optional_index("id"));
      subject = found != objects.end() ? Subject{found->second} : Subject{};
    } else if (subject.object && element.find("firstid")) {
      std::vector<Range>& volumes = volumes_[*subject.object];
      subject.volume = volumes.size();
      settings_.volumes.push_back({element.tag.begin, *subject.object, volumes.size()});
      volumes.push_back({element.index("firstid"), u64{element.index("lastid")} + 1});
    } else if (subject.object && element.name == "part") {
      const auto found = components_.find({*subject.object, element.optional_index("id")});
      if (found != components_.end()) {
        Instance* component = found->second.take_next();
        subject = {.object = component->object, .component = component};
      }
    }
    set_role(subject, role_stated_by(element));
    const u32 count = element.optional_index("face_count");
    if (subject.object && count != no_index)
      settings_.face_counts.push_back({element.tag.begin, *subject.object, subject.volume, count});
    open_.push_back(subject);
  }

  void set_role(const Subject& subject, Role role) {
    if (role == Role::printed) return;
    if (subject.object && subject.volume) {
      const Range triangles = volumes_[*subject.object][*subject.volume];
      project_.objects[*subject.object].special_volumes.push_back({*subject.volume, triangles, role});
    } else if (subject.component != nullptr) {
      subject.component->role = role;
    }
  }

  void set_volumes(Object& object, std::vector<Range> volumes) {
    constexpr const char* obstacle = "whose triangles a slicer's volumes do not divide up in order";
    u64 covered = 0;
    bool is_partition = true;
    for (const Range volume : volumes) {
      is_partition = is_partition && volume.begin == covered && volume.end > volume.begin;
      covered = volume.end;
    }
    const bool agrees =
        object.volumes.empty() || std::ranges::equal(object.volumes, volumes, {}, &Range::end, &Range::end);
    if (is_partition && covered == object.triangle_count && agrees) {
      object.volumes = std::move(volumes);
      return;
    }
    object.obstacle = obstacle;
    for (const Instance& component : object.components) project_.objects[component.object].obstacle = obstacle;
  }

  Project& project_;
  SlicerSettings settings_;
  std::map<std::pair<std::size_t, u32>, Components> components_;
  std::map<std::size_t, std::vector<Range>> volumes_;
  std::vector<Subject> open_{Subject{}};
};

/// For each object, how many triangles it and its components gain.
std::vector<i64> triangles_gained(const Project& project, const NewVolumes& volumes) {
  const auto own_gain = [&](std::size_t object) -> i64 {
    if (volumes[object].empty()) return 0;
    return static_cast<i64>(volumes[object].back().end) - static_cast<i64>(project.objects[object].triangle_count);
  };
  std::vector<i64> gained(project.objects.size());
  for (std::size_t object = 0; object < gained.size(); ++object) {
    gained[object] = own_gain(object);
    for (const Instance& component : project.objects[object].components) gained[object] += own_gain(component.object);
  }
  return gained;
}

}  // namespace

void read_slicer_settings(Package& package, Project& project) {
  const Stage stage(0);
  if (package.has(painting_name) && std::ranges::any_of(package.read(painting_name).bytes, is_digit))
    project.obstacle = message("that {} may paint by triangle number", painting_name);
  for (const char* name : settings_names) {
    if (!package.has(name)) continue;
    XmlPart part = package.read(name);
    try {
      SettingsReader(std::move(part), project).run();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::bad_file) throw;
      project.obstacle = message("whose slicer settings cannot be read ({})", error.what());
    }
  }
}

std::vector<EditedPart> update_slicer_settings(const Project& project, const NewVolumes& volumes) {
  const std::vector<i64> gained = triangles_gained(project, volumes);
  std::vector<EditedPart> parts;
  for (const SlicerSettings& settings : project.settings) {
    const std::string_view text = settings.part.text();
    std::vector<Splice> splices;
    for (const SlicerSettings::Volume& volume : settings.volumes) {
      if (volumes[volume.object].empty()) continue;
      const Range triangles = volumes[volume.object][volume.number];
      splices.push_back(set_attribute(text, volume.tag, "firstid", triangles.begin));
      splices.push_back(set_attribute(text, volume.tag, "lastid", triangles.end - 1));
    }
    for (const SlicerSettings::FaceCount& count : settings.face_counts) {
      auto value = static_cast<u64>(std::max<i64>(static_cast<i64>(count.value) + gained[count.object], 0));
      if (count.volume) {
        if (volumes[count.object].empty()) continue;
        const Range triangles = volumes[count.object][*count.volume];
        value = triangles.end - triangles.begin;
      }
      splices.push_back(set_attribute(text, count.tag, "face_count", value));
    }
    std::string edited = apply_splices(text, std::move(splices));
    if (edited != text) parts.push_back({settings.part.entry, std::move(edited)});
  }
  return parts;
}

}  // namespace meshweld::io::threemf
