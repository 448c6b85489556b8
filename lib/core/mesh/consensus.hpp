// Readers and writers choose types by what all values of a column are like: whether every double fits a float, say.
// For a mesh in blocks, the same code runs on each block, and all blocks have to come to the same choices.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace meshweld {

/// Whether something that does or does not hold for the rows at hand holds for the whole mesh. Outside a `Ballot`,
/// they are the whole mesh. Which questions are asked may depend on earlier answers, but not on the rows.
bool holds_throughout(bool holds_here);

/// What the blocks of a mesh have found. A question is known by its subject and by the answers that led to it.
class Consensus {
 public:
  /// Yes until some block has said no.
  bool answer(const std::string& question, bool holds_here);

  [[nodiscard]] std::vector<std::string> vetoes() const { return {vetoed_.begin(), vetoed_.end()}; }

  /// Adds the vetoes of other processes. Returns false if a block has been told yes where the answer is no, and so all
  /// have to go again.
  bool close_round(const std::vector<std::string>& more_vetoes);

  /// From now on the answers stand, whatever holds for the rows at hand.
  void settle() { is_settled_ = true; }

 private:
  bool is_settled_ = false;
  std::mutex mutex_;
  std::set<std::string> vetoed_;
  std::set<std::string> granted_;
};

/// For a scope, this thread's questions go to a consensus. Those about different subjects are kept apart.
class Ballot {
 public:
  Ballot(Consensus& consensus, const std::string& subject);
  Ballot(const Ballot&) = delete;
  Ballot& operator=(const Ballot&) = delete;
  ~Ballot();

 private:
  friend bool holds_throughout(bool holds_here);

  Consensus& consensus_;
  std::string question_;
  Ballot* outer_;
};

}  // namespace meshweld
