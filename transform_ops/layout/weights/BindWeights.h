#ifndef TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_BINDWEIGHTS_H
#define TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_BINDWEIGHTS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/layout/weights/Checkpoint.h"

#include <map>
#include <optional>

namespace tenon {

/// Makes constants of the weights that a model keeps in .safetensors files.
class BindWeights : public Rule {
public:
  using Rule::Rule;

  struct Options {
    void read(OptionReader &reader);

    std::vector<std::string> files;
    /// From a name in the model, or `arg0` and so on, to one in the files.
    /// An argument that is given an empty name is no weight.
    llvm::StringMap<std::string> names;
  };

  struct Weight {
    const Checkpoint::Tensor *tensor;
    /// The model's type, with any dynamic size filled in. It may be a scalar.
    mlir::Type type;
  };

  struct Plan {
    mlir::Operation *target;
    /// For a function, by position.
    llvm::SmallVector<std::pair<unsigned, Weight>> arguments;
    /// For any other op, by the attribute that gets the data.
    llvm::SmallVector<std::pair<mlir::StringAttr, Weight>, 1> attributes;
    /// The reads of a global that nothing writes.
    llvm::SmallVector<mlir::Operation *> loads;
  };

  bool isCandidate(mlir::Operation *op, const Options &);
  Verdict<Plan> analyze(mlir::Operation *target, const Options &options);
  void commit(Plan &plan, mlir::RewriterBase &rewriter, Produced &produced);

  /// No binding changes the verdict on another, not even one inside it.
  void getFootprint(mlir::Operation *, const Plan &,
                    llvm::SmallVectorImpl<mlir::Operation *> &) {}

private:
  Verdict<const Checkpoint *> open(const Options &options);
  Verdict<Plan> planArguments(mlir::FunctionOpInterface function,
                              const Checkpoint &checkpoint,
                              const Options &options);
  Verdict<Plan> planAttributes(mlir::Operation *target,
                               const Checkpoint &checkpoint,
                               const Options &options);
  Verdict<Weight> load(const Checkpoint::Tensor &tensor, mlir::Type wanted);
  Verdict<llvm::ArrayRef<mlir::Operation *>> findUsers(mlir::Operation *symbol);
  mlir::TypedAttr getValue(const Checkpoint::Tensor &tensor, mlir::Type type);
  mlir::Value materialize(mlir::OpBuilder &builder, const Weight &weight,
                          mlir::Value replaced, Produced &produced);

  /// A tensor's bytes, until its first large constant takes them.
  struct Data {
    mlir::AsmResourceBlob blob;
    mlir::DenseResourceElementsAttr resource;
  };

  std::map<std::vector<std::string>, std::unique_ptr<Checkpoint>> checkpoints;
  llvm::DenseMap<const Checkpoint::Tensor *, Data> loaded;
  /// Made once, since commits add no use of a symbol.
  std::optional<
      llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Operation *>>>
      symbolUsers;
};

/// Binds all the weights of `model`, or none. It is an error if it has none.
llvm::Error bindWeights(mlir::ModuleOp model,
                        const BindWeights::Options &options);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_BINDWEIGHTS_H
