// Rules 2, 3, 5 and 6 in order, on either engine. All pointers are in the engine's memory.
#pragma once

#include <vector>

#include "meshweld/weld.hpp"
#include "weld/pipeline/anchors.hpp"
#include "weld/pipeline/chains.hpp"
#include "weld/pipeline/features.hpp"

namespace meshweld::pipeline {

template <class Engine, class T>
class Welder {
 public:
  Welder(Engine& engine, const Vertices& vertices, const WeldOptions& options)
      : engine_(engine),
        points_(points_of<T>(vertices.positions)),
        count_(static_cast<u32>(vertices.positions.count)),
        labels_(vertices.labels),
        tolerance_(options.tolerance),
        chain_(options.chain),
        sorted_(options.order == Order::sorted) {
    for (const Attribute& a : vertices.attributes) {
      if (a.match != Match::ignore || sorted_) visiting_.push_back(stream_of(a.values));
      if (a.match == Match::exact || (a.match == Match::distance && a.tolerance == 0)) {
        exact_.push_back(stream_of(a.values));
      } else if (a.match != Match::ignore) {
        loose_.push_back(a);
      }
    }
    has_attributes_ = !visiting_.empty();
    if (labels_ != nullptr) {
      scope_.push_back(stream_of(view_of(labels_, count_, 1)));
      visiting_.push_back(scope_[0]);
      exact_.push_back(scope_[0]);
    }
  }

  u32 run(const WeldBuffers& out) {
    if (has_attributes_ || (sorted_ && tolerance_ != 0)) return weld_in_stages(out);
    u32* sources = out.sources != nullptr ? out.sources : out.anchors;
    u32 count = 0;
    const Stage stage(0.95);
    if (tolerance_ == 0) {
      count = distinct(sorted_, points_, scope_, nullptr, count_, out.remap, sources);
    } else {
      cluster(Space<T>{points_, tolerance_ * tolerance_, labels_}, count_, out.remap);
      count = number_leaders(engine_, out.remap, count_, sources);
    }
    if (sources != out.anchors) look_up(engine_, sources, nullptr, count, out.anchors);
    return count;
  }

 private:
  using Indices = Buffer<Engine, u32>;

  Indices indices(u32 count) { return engine_.template allocate<u32>(count); }

  u32 distinct(bool sorted, const Points<T>& points, const std::vector<Stream>& streams, const u32* rows, u32 count,
               u32* remap, u32* sources) {
    auto list = engine_.upload(streams);
    const Key<T> key{points, {list.data(), static_cast<u32>(streams.size()), rows}};
    return sorted ? engine_.sorted_distinct(key, count, remap, sources) : engine_.distinct(key, count, remap, sources);
  }

  /// For each item, the first that equals it.
  Indices first_equals(const Points<T>& points, const std::vector<Stream>& streams, const u32* rows, u32 count) {
    Indices firsts = indices(count);
    Indices sources = indices(count);
    distinct(false, points, streams, rows, count, firsts.data(), sources.data());
    look_up(engine_, sources.data(), firsts.data(), count, firsts.data());
    return firsts;
  }

  template <class U>
  void cluster(const Space<U>& space, u32 count, u32* anchors) {
    if (chain_) {
      find_chains(engine_, space, count, anchors);
    } else {
      find_anchors(engine_, space, count, anchors);
    }
  }

  /// Rule 3: the anchor of each candidate.
  Indices cluster_positions(const Points<T>& points, const u32* rows, u32 count) {
    const Stage stage(0.6);
    if (tolerance_ == 0) return first_equals(points, scope_, rows, count);
    Indices anchors = indices(count);
    Indices labels = looked_up(engine_, labels_, rows, count);
    cluster(Space<T>{points, tolerance_ * tolerance_, labels.data()}, count, anchors.data());
    return anchors;
  }

  /// Rule 5: the candidate that supplies each candidate's values. A cluster is told by its anchor's position.
  Indices split_clusters(const Points<T>& moved, const u32* rows, u32 count) {
    const Stage stage(0.8);
    Indices groups = in_stage(loose_.empty() ? 1 : 0.3, [&] { return first_equals(moved, exact_, rows, count); });
    if (loose_.empty()) return groups;
    Indices leaders = indices(count);
    const auto features = make_features(engine_, loose_, rows, count, groups.data());
    cluster(features.space, count, leaders.data());
    return leaders;
  }

  u32 weld_in_stages(const WeldBuffers& out) {
    // Exact duplicates go first. What is left are the candidates, in visit order.
    const bool all_survive = tolerance_ == 0 && exact_.size() == visiting_.size();
    const bool rows_are_output = all_survive && (out.sources != nullptr || out.anchors == nullptr);
    const Indices own_rows = rows_are_output ? Indices() : indices(count_);
    u32* rows = rows_are_output ? out.sources : own_rows.data();
    const u32 candidates = in_stage(all_survive ? 0.75 : 0.3, [&] {
      return distinct(sorted_, points_, visiting_, nullptr, count_, out.remap, rows);
    });
    if (all_survive && out.anchors == nullptr) return candidates;
    auto points = gather_points(engine_, points_, rows, candidates);
    Indices anchors = cluster_positions(points_of(points.data()), rows, candidates);
    look_up(engine_, rows, anchors.data(), candidates, all_survive ? out.anchors : anchors.data());
    if (all_survive) return candidates;

    points = gather_points(engine_, points_, anchors.data(), candidates);
    Indices numbers = split_clusters(points_of(points.data()), rows, candidates);
    Indices survivors = indices(candidates);
    const u32 count = number_leaders(engine_, numbers.data(), candidates, survivors.data());

    if (sorted_ && tolerance_ != 0 && has_attributes_) {  // Rule 6: moving to an anchor changed the order.
      points = gather_points(engine_, points_of(points.data()), survivors.data(), count);
      Indices sources = looked_up(engine_, rows, survivors.data(), count);
      Indices places = indices(count);
      Indices order = indices(count);
      distinct(true, points_of(points.data()), visiting_, sources.data(), count, places.data(), order.data());
      look_up(engine_, places.data(), numbers.data(), candidates, numbers.data());
      survivors = looked_up(engine_, survivors.data(), order.data(), count);
    }
    look_up(engine_, numbers.data(), out.remap, count_, out.remap);
    look_up(engine_, rows, survivors.data(), count, out.sources);
    look_up(engine_, anchors.data(), survivors.data(), count, out.anchors);
    return count;
  }

  Engine& engine_;
  Points<T> points_;
  u32 count_;
  const u32* labels_;
  double tolerance_;
  bool chain_;
  bool sorted_;
  bool has_attributes_ = false;
  std::vector<Stream> scope_;     ///< The labels, if any. They also end the next two lists.
  std::vector<Stream> visiting_;  ///< Whatever tells two vertices apart or orders them.
  std::vector<Stream> exact_;
  std::vector<Attribute> loose_;
};

/// The arguments have been checked.
template <class Engine>
u32 weld(Engine& engine, const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  if (vertices.positions.count == 0) return 0;
  if (vertices.positions.type == Scalar::float32) return Welder<Engine, float>(engine, vertices, options).run(out);
  return Welder<Engine, double>(engine, vertices, options).run(out);
}

}  // namespace meshweld::pipeline
