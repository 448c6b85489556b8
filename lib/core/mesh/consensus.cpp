#include "mesh/consensus.hpp"

#include <algorithm>
#include <utility>

namespace meshweld {
namespace {

thread_local Ballot* open_ballot = nullptr;

}  // namespace

bool holds_throughout(bool holds_here) {
  if (open_ballot == nullptr) return holds_here;
  const bool holds = open_ballot->consensus_.answer(open_ballot->question_, holds_here);
  open_ballot->question_ += holds ? 'y' : 'n';
  return holds;
}

bool Consensus::answer(const std::string& question, bool holds_here) {
  const std::scoped_lock lock(mutex_);
  if (!holds_here && !is_settled_) vetoed_.insert(question);
  if (vetoed_.contains(question)) return false;
  granted_.insert(question);
  return true;
}

bool Consensus::close_round(const std::vector<std::string>& more_vetoes) {
  vetoed_.insert(more_vetoes.begin(), more_vetoes.end());
  const auto is_vetoed = [&](const std::string& question) { return vetoed_.contains(question); };
  return std::ranges::none_of(std::exchange(granted_, {}), is_vetoed);
}

Ballot::Ballot(Consensus& consensus, const std::string& subject)
    : consensus_(consensus), question_(subject + ':'), outer_(std::exchange(open_ballot, this)) {}

Ballot::~Ballot() { open_ballot = outer_; }

}  // namespace meshweld
