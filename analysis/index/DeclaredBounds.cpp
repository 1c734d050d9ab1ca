#include "tenon/analysis/index/DeclaredBounds.h"

#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "tenon/analysis/index/IndexAlgebra.h"

using namespace mlir;

namespace tenon {

constexpr unsigned maxValues = 64;

bool DeclaredBounds::covers(Value index) {
  Operation *op = index.getDefiningOp();
  return op && index.getType().isIndex() && isa<ValueBoundsOpInterface>(op) &&
         !op->getNumRegions() && !isArithmetic(op);
}

namespace {

class Collector : ValueBoundsConstraintSet {
public:
  Collector(Value root, std::optional<int64_t> dim)
      : ValueBoundsConstraintSet(
            root.getContext(),
            [this](Value value, std::optional<int64_t> dim,
                   ValueBoundsConstraintSet &) {
              return positionToValueDim.size() > maxValues ||
                     !(dim || value == this->root ||
                       value.getDefiningOp<ShapedDimOpInterface>());
            }),
        root(root) {
    populateConstraints(root, dim);
  }

  DeclaredBounds read() const;

private:
  Value root;
};

} // namespace

DeclaredBounds Collector::read() const {
  DeclaredBounds declared;
  declared.unknowns.resize(cstr.getNumVars());
  // What holds of a value inside a branch or a loop needs that to have run.
  for (auto [column, entry] : llvm::enumerate(positionToValueDim))
    if (entry && Value(entry->first)
                     .getParentRegion()
                     ->isAncestor(Value(root).getParentRegion()))
      declared.unknowns[column] = {entry->first,
                                   entry->second == kIndexValue
                                       ? std::nullopt
                                       : std::optional(entry->second)};
  auto toForm = [](ArrayRef<LinearForm::Number> row) {
    LinearForm form = row.back();
    for (auto [column, coefficient] : llvm::enumerate(row.drop_back()))
      if (coefficient != 0)
        form.terms.emplace_back(column, coefficient);
    return form;
  };
  for (unsigned row : llvm::seq(cstr.getNumEqualities()))
    declared.system.zero.push_back(toForm(cstr.getEquality(row)));
  for (unsigned row : llvm::seq(cstr.getNumInequalities()))
    declared.system.nonNegative.push_back(toForm(cstr.getInequality(row)));
  return declared;
}

DeclaredBounds DeclaredBounds::of(Value value, std::optional<int64_t> dim) {
  return Collector(value, dim).read();
}

} // namespace tenon
