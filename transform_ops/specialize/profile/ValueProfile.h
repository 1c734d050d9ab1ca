// The file that counted code writes. docs/profiles.md has its format.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_VALUEPROFILE_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_VALUEPROFILE_H

#include "tenon/transform_ops/specialize/profile/Sites.h"

#include <map>
#include <vector>

namespace tenon {

/// How often a site's quantities had each combination of values.
struct Histogram {
  using Values = std::vector<int64_t>;

  std::map<Values, double> calls;
  /// Includes the calls whose values the profile doesn't list.
  double total = 0;
};

class ValueProfile {
public:
  static constexpr int64_t version = 1;

  /// What one counter added to the file at one time.
  struct Record {
    struct Count {
      Histogram::Values values;
      uint64_t calls;
    };

    std::string function;
    std::vector<std::string> counted;
    std::vector<Count> counts;
    uint64_t otherCalls;
  };

  /// The members of a record that say which site it is of, as JSON.
  static std::string getHeading(const Site &site);

  /// A refusal's reason starts with the path.
  static Verdict<ValueProfile> read(llvm::StringRef path);

  /// Adds up the records that count at least the site's quantities. Refuses if
  /// there is none.
  Verdict<Histogram> getHistogram(const Site &site) const;

private:
  Refusal refuseAsStale(const Site &site) const;

  std::string path;
  std::map<std::string, std::vector<Record>> byFunction;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_VALUEPROFILE_H
