// Rules 2, 3, 5 and 6 in order, on either engine. All pointers are in the engine's memory.
#pragma once

#include <utility>
#include <vector>

#include "meshweld/weld.hpp"
#include "weld/pipeline/clusters.hpp"
#include "weld/pipeline/features.hpp"
#include "weld/pipeline/suspects.hpp"

namespace meshweld::pipeline {

// The exact weld in input order, which hands the engine only the suspects where those are few.

/// Takes the first equal of each suspect, both counted among the suspects. Every other item is a new vertex.
template <WeldEngine Engine>
u32 number_with_suspects(Engine& engine, const Marked<Engine>& suspects, const u32* item_of_suspect,
                         const u32* first_of_suspect, u32 count, u32* remap, u32* sources) {
  auto words = engine.template zeroed<MarkWord>(Marks::words_for(count));
  const Marks is_repeat{words.data()};
  const Marks is_suspect = suspects.marks();
  engine.for_each(suspects.count, [=] MW_HD(u32 suspect) {
    if (first_of_suspect[suspect] != suspect) is_repeat.add(item_of_suspect[suspect]);
  });
  const Marked<Engine> repeats = engine.counted(std::move(words), count);
  engine.for_each(count, [=] MW_HD(u32 item) {
    const u32 first = is_repeat.has(item) ? item_of_suspect[first_of_suspect[is_suspect.rank(item)]] : item;
    const u32 number = first - is_repeat.rank(first);
    remap[item] = number;
    if (first == item && sources != nullptr) sources[number] = item;
  });
  return count - repeats.count;
}

/// Gives each item the first that equals it.
template <WeldEngine Engine, class T>
void find_first_equals(Engine& engine, const Key<T>& key, u32 count, u32* firsts) {
  const auto sources = engine.template allocate<u32>(count);
  engine.distinct(key, count, firsts, sources.data());
  look_up(engine, sources.data(), firsts, count, firsts);
}

template <WeldEngine Engine, class T>
u32 distinct(Engine& engine, const Key<T>& key, u32 count, u32* remap, u32* sources) {
  if (count < engine.worth_filtering() || !are_mostly_distinct(engine, key, count))
    return engine.distinct(key, count, remap, sources);
  auto suspects = in_stage(0.7, [&] { return engine.mark_repeats(count, KeyHashes<Key<T>>{key}, count); });
  const auto items = select(engine, suspects, nullptr, count);
  const auto firsts = engine.template allocate<u32>(suspects.count);
  if (suspects.count != 0) {
    const Stage stage(0.5);
    const auto points = gather_points(engine, key.points, items.data(), suspects.count);
    const auto rows = looked_up(engine, key.rest.rows, items.data(), suspects.count);
    const Streams streams{key.rest.list, key.rest.count, key.rest.rows != nullptr ? rows.data() : items.data()};
    find_first_equals(engine, Key<T>{points_of(points.data()), streams}, suspects.count, firsts.data());
  }
  return number_with_suspects(engine, suspects, items.data(), firsts.data(), count, remap, sources);
}

template <WeldEngine Engine, class T>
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

  /// Returns the number of new vertices.
  u32 run(const WeldBuffers& out) {
    const bool is_exact = tolerance_ == 0 && exact_.size() == visiting_.size();
    if (!has_attributes_ && (is_exact || !sorted_)) return weld_positions(out);
    return is_exact ? weld_exactly(out) : weld_in_stages(out);
  }

 private:
  using Indices = Buffer<Engine, u32>;

  /// What is left of the vertices once exact duplicates have gone, in the order of rule 2.
  struct Candidates {
    Indices vertex;  ///< The old vertex that each one is.
    Indices anchor;  ///< The old vertex whose position each one takes.
    u32 count = 0;
  };

  /// The candidates that become new vertices.
  struct Survivors {
    Indices of_candidate;  ///< The survivor that each candidate merges into.
    Indices candidate;     ///< The candidate that each survivor is.
    u32 count = 0;
  };

  Indices indices(u32 count) { return engine_.template allocate<u32>(count); }

  /// The exact weld of items with these points, whose streams are read at `rows`.
  u32 distinct(bool sorted, const Points<T>& points, const std::vector<Stream>& streams, const u32* rows, u32 count,
               u32* remap, u32* sources) {
    auto list = engine_.upload(streams);
    const Key<T> key{points, {list.data(), static_cast<u32>(streams.size()), rows}};
    if (sorted) return engine_.sorted_distinct(key, count, remap, sources);
    return pipeline::distinct(engine_, key, count, remap, sources);
  }

  /// Gives each item the first that equals it.
  void first_equals(const Points<T>& points, const std::vector<Stream>& streams, const u32* rows, u32 count,
                    u32* firsts) {
    const Indices sources = indices(count);
    distinct(false, points, streams, rows, count, firsts, sources.data());
    look_up(engine_, sources.data(), firsts, count, firsts);
  }

  template <class U>
  void cluster(const Space<U>& space, u32 count, u32* anchors) {
    find_clusters(engine_, space, count, chain_, anchors);
  }

  /// Without attributes a cluster is a new vertex, and its anchor is its source.
  u32 weld_positions(const WeldBuffers& out) {
    const Stage stage(0.95);
    u32* sources = out.sources != nullptr ? out.sources : out.anchors;
    u32 count = 0;
    if (tolerance_ == 0) {
      count = distinct(sorted_, points_, scope_, nullptr, count_, out.remap, sources);
    } else if (are_mostly_distinct(engine_, Key<T, NoStreams>{points_, {}}, count_)) {
      cluster(Space<T>{points_, tolerance_ * tolerance_, labels_}, count_, out.remap);
      count = number_leaders(engine_, out.remap, count_, sources);
    } else {
      count = cluster_distinct_positions(out.remap, sources);
    }
    if (sources != out.anchors) look_up(engine_, sources, nullptr, count, out.anchors);
    return count;
  }

  /// Exact duplicates cost far less to find than near ones, so they go first.
  u32 cluster_distinct_positions(u32* remap, u32* sources) {
    const Indices vertex_of_candidate = indices(count_);
    const u32 candidates = in_stage(0.4, [&] { return drop_exact_duplicates(remap, vertex_of_candidate.data()); });
    const Indices number_of_candidate = cluster_candidates(vertex_of_candidate.data(), candidates);
    const u32 count =
        number_leaders(engine_, number_of_candidate.data(), candidates, sources, vertex_of_candidate.data());
    if (count != candidates) look_up(engine_, number_of_candidate.data(), remap, count_, remap);
    return count;
  }

  /// With no tolerance of any kind, only exact duplicates merge, and positions are clustered only to name the anchors.
  u32 weld_exactly(const WeldBuffers& out) {
    const bool needs_own_sources = out.sources == nullptr && out.anchors != nullptr;
    const Indices own_sources = needs_own_sources ? indices(count_) : Indices();
    u32* sources = needs_own_sources ? own_sources.data() : out.sources;
    const u32 count = in_stage(0.75, [&] { return drop_exact_duplicates(out.remap, sources); });
    if (out.anchors != nullptr) cluster_positions(sources, count, out.anchors);
    return count;
  }

  u32 weld_in_stages(const WeldBuffers& out) {
    // 1. Exact duplicates go first. For now the remap gives each vertex's candidate.
    Candidates candidates;
    candidates.vertex = indices(count_);
    candidates.count = in_stage(0.3, [&] { return drop_exact_duplicates(out.remap, candidates.vertex.data()); });

    // 2. Positions cluster (rule 3).
    candidates.anchor = indices(candidates.count);
    cluster_positions(candidates.vertex.data(), candidates.count, candidates.anchor.data());

    // 3. Attributes split the clusters (rule 5).
    Survivors survivors = split_clusters(candidates);

    // 4. Moving to an anchor can change the sorted order (rule 6).
    if (sorted_ && tolerance_ != 0 && has_attributes_) sort_again(candidates, survivors);

    // 5. The tables go from candidates back to vertices.
    look_up(engine_, survivors.of_candidate.data(), out.remap, count_, out.remap);
    look_up(engine_, candidates.vertex.data(), survivors.candidate.data(), survivors.count, out.sources);
    look_up(engine_, candidates.anchor.data(), survivors.candidate.data(), survivors.count, out.anchors);
    return survivors.count;
  }

  u32 drop_exact_duplicates(u32* candidate_of_vertex, u32* vertex_of_candidate) {
    return distinct(sorted_, points_, visiting_, nullptr, count_, candidate_of_vertex, vertex_of_candidate);
  }

  /// For each candidate, the one that is its anchor.
  Indices cluster_candidates(const u32* vertex_of_candidate, u32 count) {
    const auto gathered = gather_points(engine_, points_, vertex_of_candidate, count);
    const Points<T> points = points_of(gathered.data());
    Indices anchors = indices(count);
    const Stage stage(0.6);
    if (tolerance_ == 0) {
      first_equals(points, scope_, vertex_of_candidate, count, anchors.data());
    } else {
      const Indices labels = looked_up(engine_, labels_, vertex_of_candidate, count);
      cluster(Space<T>{points, tolerance_ * tolerance_, labels.data()}, count, anchors.data());
    }
    return anchors;
  }

  /// Gives each candidate the old vertex that is its anchor.
  void cluster_positions(const u32* vertex_of_candidate, u32 count, u32* anchor_of_candidate) {
    const Indices anchors = cluster_candidates(vertex_of_candidate, count);
    look_up(engine_, vertex_of_candidate, anchors.data(), count, anchor_of_candidate);
  }

  /// For each candidate, the first with the same anchor and the same exact attributes. A position tells the anchor.
  Indices split_exactly(const Candidates& candidates) {
    const Stage stage(loose_.empty() ? 1 : 0.3);
    const auto moved = gather_points(engine_, points_, candidates.anchor.data(), candidates.count);
    Indices firsts = indices(candidates.count);
    first_equals(points_of(moved.data()), exact_, candidates.vertex.data(), candidates.count, firsts.data());
    return firsts;
  }

  /// For each candidate, the one that supplies its values: rule 3 again, on the loose attributes inside each group.
  Indices split_loosely(const Candidates& candidates, const Indices& group_of_candidate) {
    const auto features =
        make_features(engine_, loose_, candidates.vertex.data(), candidates.count, group_of_candidate.data());
    Indices leaders = indices(candidates.count);
    cluster(features.space, candidates.count, leaders.data());
    return leaders;
  }

  Survivors split_clusters(const Candidates& candidates) {
    const Stage stage(0.8);
    Indices leader_of_candidate = split_exactly(candidates);
    if (!loose_.empty()) leader_of_candidate = split_loosely(candidates, leader_of_candidate);
    Survivors survivors{std::move(leader_of_candidate), indices(candidates.count)};
    survivors.count =
        number_leaders(engine_, survivors.of_candidate.data(), candidates.count, survivors.candidate.data());
    return survivors;
  }

  /// Renumbers the survivors by their anchors' positions and their own attributes.
  void sort_again(const Candidates& candidates, Survivors& survivors) {
    const u32 count = survivors.count;
    const Indices anchors = looked_up(engine_, candidates.anchor.data(), survivors.candidate.data(), count);
    const Indices sources = looked_up(engine_, candidates.vertex.data(), survivors.candidate.data(), count);
    const auto moved = gather_points(engine_, points_, anchors.data(), count);
    const Indices place_of_survivor = indices(count);
    const Indices survivor_at_place = indices(count);
    distinct(true, points_of(moved.data()), visiting_, sources.data(), count, place_of_survivor.data(),
             survivor_at_place.data());
    look_up(engine_, place_of_survivor.data(), survivors.of_candidate.data(), candidates.count,
            survivors.of_candidate.data());
    survivors.candidate = looked_up(engine_, survivors.candidate.data(), survivor_at_place.data(), count);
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
template <WeldEngine Engine>
u32 weld(Engine& engine, const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  if (vertices.positions.count == 0) return 0;
  if (vertices.positions.type == Scalar::float32) return Welder<Engine, float>(engine, vertices, options).run(out);
  return Welder<Engine, double>(engine, vertices, options).run(out);
}

}  // namespace meshweld::pipeline
