// What ranks tell each other besides rows.
#pragma once

#include <string>
#include <vector>

#include "blocks/blocks.hpp"

namespace meshweld::io {

/// Collective. The texts of all ranks, in rank order.
std::vector<std::string> share_texts(blocks::Team& team, std::vector<std::string> own);

/// Collective. `work(k)` for each k below `count`, of which every rank does a share.
template <class Work>
auto map_shared(blocks::Team& team, unsigned lanes, u64 count, const Work& work) {
  const auto first_of = [&](u64 rank) { return count * rank / team.size(); };
  const auto own_count = static_cast<u32>(first_of(team.rank() + 1) - first_of(team.rank()));
  return blocks::Blocks(team, own_count, {.lanes = lanes}).map(work);
}

}  // namespace meshweld::io
