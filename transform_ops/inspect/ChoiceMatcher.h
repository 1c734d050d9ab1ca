#ifndef TENON_TRANSFORM_OPS_INSPECT_CHOICEMATCHER_H
#define TENON_TRANSFORM_OPS_INSPECT_CHOICEMATCHER_H

#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/utils/Choices.h"

namespace tenon {

/// Gives a script one of the choices that were made for a kernel.
class ChoiceMatcher : public Rule {
public:
  using Rule::Rule;

  struct Options {
    llvm::StringRef name;
    mlir::Attribute otherwise;
    void read(OptionReader &reader) {
      reader.read("name", name);
      reader.read("otherwise", otherwise);
      if (name.empty())
        reader.reject("name", "is required");
    }
  };
  struct Plan {
    mlir::Attribute value;
  };

  Verdict<Plan> analyze(mlir::Operation *target, const Options &options) {
    if (mlir::Attribute value = Choices(target).get(options.name))
      return Plan{value};
    if (!options.otherwise)
      return refuse("no '{0}' was chosen for the op", options.name);
    return Plan{options.otherwise};
  }

  void describe(const Plan &plan, Produced &produced) {
    produced.add(0, plan.value);
  }
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_INSPECT_CHOICEMATCHER_H
