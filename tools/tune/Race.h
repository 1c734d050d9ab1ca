// Judges two versions by turns that they took one after the other.

#ifndef TENON_TOOLS_TUNE_RACE_H
#define TENON_TOOLS_TUNE_RACE_H

#include <cstddef>
#include <vector>

namespace tenon::tools {

/// What slows the machine down for a while slows both turns of a round, so only
/// their ratio counts.
class Race {
public:
  void addRound(double holder, double challenger);
  size_t countRounds() const { return ratios.size(); }

  /// The challenger's time over the holder's, in the median round.
  double getRatio() const;
  double getHolderSeconds() const;

  /// Whether the challenger is ahead by enough to be worth a change.
  bool isAhead() const;
  /// Whether more rounds are very unlikely to bring it ahead.
  bool isLost() const;
  /// Whether it is ahead, and won more rounds than luck would let it.
  bool isProven() const;

private:
  std::vector<double> ratios, holderSeconds;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_RACE_H
