// A place moves along the direction that all its faces agree on best, into its own solid. It moves the other way if the
// sheets that it touches lie inside that solid, as a cavity does, or if its shell has no inside.
#include "ops/repair/separate.hpp"

#include <algorithm>

#include "mesh/face_geometry.hpp"
#include "mesh/floats.hpp"

namespace meshweld::repair {
namespace {

/// Enough to outlast the rounding of a slicer that centres the model in floats.
constexpr double usual_float_steps = 16;
constexpr double fewest_float_steps = 2;
constexpr double longest_share_of_edge = 0.05;

/// What lies around a place that shares its position.
struct Contact {
  u32 cluster;  ///< Those at one position have the same.
  u32 place;
  std::vector<Point3> normals{};
  Point3 lean{};  ///< The mean direction of its edges.
  double shortest_edge = AlignedBox::far;
  u32 shell = no_index;
  bool is_on_open_edge = false;
};

/// Sorted by cluster.
std::vector<Contact> find_contacts(const Surface& surface) {
  const Column rounded = reshape(surface.points, Scalar::float32, surface.points.components);
  const Weld same = weld({rounded.view()}, {.execution = on_this_cpu()});
  if (same.sources.size() == surface.place_count()) return {};
  std::vector<bool> is_used(surface.place_count(), false);
  for (const u32 place : surface.faces.indices) is_used[place] = true;
  std::vector<u32> members(same.sources.size(), 0);
  for (u32 place = 0; place < is_used.size(); ++place) members[same.remap[place]] += is_used[place] ? 1 : 0;

  std::vector<Contact> contacts;
  for (u32 place = 0; place < is_used.size(); ++place) {
    const bool is_shared = is_used[place] && members[same.remap[place]] > 1;
    if (is_shared && is_finite(Positions(rounded.view())[place])) contacts.push_back({same.remap[place], place});
  }
  std::ranges::stable_sort(contacts, {}, &Contact::cluster);
  return contacts;
}

void look_around(std::vector<Contact>& contacts, Surface& surface, const Shells& shells) {
  const Adjacency& adjacency = surface.adjacency();
  const Positions positions = surface.positions();
  std::vector<u32> contact_at(surface.place_count(), no_index);
  for (u32 k = 0; k < contacts.size(); ++k) contact_at[contacts[k].place] = k;
  for (const u32 corner :
       parallel_select(adjacency.size(), [&](u32 c) { return contact_at[adjacency.from(c)] != no_index; })) {
    Contact& contact = contacts[contact_at[adjacency.from(corner)]];
    const Point3 normal = unit_or_zero(surface.final_normal(adjacency.face_of(corner)));
    if (normal != Point3{}) contact.normals.push_back(normal);
    contact.shell = shells.shell_of_face[adjacency.face_of(corner)];
    for (const u32 side : {corner, adjacency.previous(corner)}) {
      const Point3 edge =
          positions[side == corner ? adjacency.to(side) : adjacency.from(side)] - positions[contact.place];
      contact.lean += unit_or_zero(edge);
      contact.shortest_edge = std::min(contact.shortest_edge, length(edge));
      contact.is_on_open_edge = contact.is_on_open_edge || adjacency.is_open(side);
    }
  }
  for (Contact& contact : contacts)
    contact.lean = contact.lean / static_cast<double>(2 * std::max<std::size_t>(contact.normals.size(), 1));
}

/// The direction that makes the widest angle to any of some normals narrowest, by the perceptron algorithm. Zero if it
/// finds none that is in front of them all.
Point3 common_front(const std::vector<Point3>& normals) {
  constexpr int steps = 64;
  if (normals.empty()) return {};
  Point3 sum{};
  const auto least_agreeing = [&] {
    return *std::ranges::min_element(normals, {}, [&](const Point3& normal) { return dot(normal, sum); });
  };
  for (int step = 0; step < steps; ++step) sum += least_agreeing();
  return dot(least_agreeing(), sum) > 0 ? unit_or_zero(sum) : Point3{};
}

/// `others_lean` is the mean of the other contacts at its position.
Point3 way_out(const Contact& contact, const Point3& others_lean, const Shell& shell) {
  constexpr double clear_lean = 0.2;
  const Point3 front = common_front(contact.normals);
  if (front == Point3{}) return unit_or_zero(contact.lean) != Point3{} ? unit_or_zero(contact.lean) : Point3{1, 0, 0};
  const bool others_lie_behind = dot(others_lean - contact.lean, front) < -clear_lean;
  return others_lie_behind || (shell.is_closed && !shell.encloses_space()) ? front : -front;
}

/// With a `spread`, each contact moves further than the one before.
void move_apart(std::span<const Contact> contacts, const Shells& shells, double spread, Surface& surface,
                std::vector<bool>& has_moved) {
  Point3 sum_of_leans{};
  for (const Contact& contact : contacts) sum_of_leans += contact.lean;
  double factor = 1;
  for (const Contact& contact : contacts) {
    if (contact.is_on_open_edge || contact.shell == no_index) continue;
    const Shell& shell = shells.all[contact.shell];
    const Point3 point = surface.positions()[contact.place];
    const Point3 others_lean = (sum_of_leans - contact.lean) / static_cast<double>(contacts.size() - 1);
    const double wanted =
        std::min(usual_float_steps * float_step_in(shell.box), longest_share_of_edge * contact.shortest_edge);
    const double distance = std::max(wanted, fewest_float_steps * float_step_in({point, point}));
    const Point3 moved = point + way_out(contact, others_lean, shell) * (distance * factor);
    if (!is_finite(Point3{narrow(moved.x), narrow(moved.y), narrow(moved.z)})) continue;
    surface.move(contact.place, moved);
    has_moved[contact.place] = true;
    factor += spread;
  }
}

}  // namespace

void separate_sheets(Surface& surface) {
  constexpr int most_rounds = 8;  // A second is needed only where two places have moved alike.
  std::vector<Contact> contacts = find_contacts(surface);
  if (contacts.empty()) return;
  const Shells shells(surface.adjacency(), {}, surface.positions());
  std::vector<bool> has_moved(surface.place_count(), false);
  for (int round = 0; round < most_rounds; ++round) {
    look_around(contacts, surface, shells);
    if (std::ranges::all_of(contacts, &Contact::is_on_open_edge)) break;
    for (std::size_t first = 0, end = 0; first < contacts.size(); first = end) {
      while (end < contacts.size() && contacts[end].cluster == contacts[first].cluster) ++end;
      move_apart(std::span(contacts).subspan(first, end - first), shells, round, surface, has_moved);
    }
    contacts = find_contacts(surface);
  }
  surface.report.separated_vertices = std::ranges::count(has_moved, true);
}

}  // namespace meshweld::repair
