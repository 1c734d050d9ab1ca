// How an ElementBuilder reads through concats and pads.

#include "tenon/transform_ops/cpu/kernels/ElementBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tenon::cpu {

Carried ElementBuilder::forEachPiece(
    AffineExpr variable, Carried carried,
    function_ref<Carried(AffineExpr, AffineExpr, Carried)> body) {
  AffineExpr count = space.getCount(variable), start = space.constant(0);
  const Reads::Crossing *crossing = reads.findCrossing(variable, space);
  if (!crossing)
    return body(start, count, carried);
  Indices seams = findSeams(crossing->op, crossing->dimension, space);
  for (unsigned piece : llvm::seq_inclusive<unsigned>(0, seams.size())) {
    AffineExpr end = count;
    if (piece < seams.size()) {
      AffineExpr seam = seams[piece] - (crossing->index - variable);
      end = space.buildMin(rewriter, location, count,
                           space.buildMax(rewriter, location, start, seam));
    }
    knownPieces[{crossing->op, crossing->dimension}] = piece;
    carried = body(start, space.simplify(end - start), carried);
    start = end;
  }
  knownPieces.erase({crossing->op, crossing->dimension});
  return carried;
}

std::pair<unsigned, unsigned> ElementBuilder::findPieces(Operation *op,
                                                         unsigned dimension,
                                                         AffineExpr index) {
  if (auto known = knownPieces.find({op, dimension});
      known != knownPieces.end())
    return {known->second, known->second};
  unsigned first = 0, last = 0;
  for (AffineExpr seam : findSeams(op, dimension, space)) {
    auto [min, max] = space.getRange(space.simplify(index - seam));
    first += min >= 0;
    last += max >= 0;
  }
  return {first, last};
}

/// For an index whose sign is the same in all lanes.
Value ElementBuilder::buildIsNegative(AffineExpr index, const Lanes &lanes) {
  Value first =
      space.buildValue(rewriter, location, lanes.pick(index, 0, space)[0]);
  Value zero = space.buildValue(rewriter, location, space.constant(0));
  return arith::CmpIOp::create(rewriter, location, arith::CmpIPredicate::slt,
                               first, zero);
}

Value ElementBuilder::choose(Value condition, const Access &access,
                             const Lanes &lanes, function_ref<Value()> then,
                             function_ref<Value()> otherwise) {
  bool varies = dependsOn(access.indices, lanes.variable);
  Type element = getElementTypeOrSelf(access.tensor);
  auto branch = scf::IfOp::create(rewriter, location,
                                  varies ? lanes.getType(element) : element,
                                  condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(rewriter);
  for (auto [block, build] : {std::pair(branch.thenBlock(), then),
                              std::pair(branch.elseBlock(), otherwise)}) {
    rewriter.setInsertionPointToStart(block);
    scf::YieldOp::create(rewriter, location, inScope([&, build = build] {
                           return Carried{varies ? widen(build(), lanes)
                                                 : build()};
                         }));
  }
  return branch.getResult(0);
}

Value ElementBuilder::readConcat(const Access &access, const Lanes &lanes,
                                 unsigned first, unsigned last) {
  if (first == last)
    return read(stepIntoInput(access, first, space), lanes);
  auto concat = cast<tensor::ConcatOp>(access.getProducer());
  unsigned middle = (first + last) / 2;
  AffineExpr seam = findSeams(concat, concat.getDim(), space)[middle];
  return choose(
      buildIsNegative(access.indices[concat.getDim()] - seam, lanes), access,
      lanes, [&] { return readConcat(access, lanes, first, middle); },
      [&] { return readConcat(access, lanes, middle + 1, last); });
}

Value ElementBuilder::readPad(const Access &access, const Lanes &lanes) {
  auto pad = cast<tensor::PadOp>(access.getProducer());
  auto readPadding = [&] {
    Value padding = pad.getConstantPaddingValue();
    Operation *inside = padding.getDefiningOp();
    return inside && pad->isAncestor(inside)
               ? rewriter.clone(*inside)->getResult(0)
               : padding;
  };
  // The element is padding if any of these is negative.
  Indices margins;
  for (auto [dimension, index] : llvm::enumerate(access.indices)) {
    Indices seams = findSeams(pad, dimension, space);
    if (seams.empty())
      continue;
    auto [first, last] = findPieces(pad, dimension, index);
    if (last < 1 || first > 1)
      return readPadding();
    if (first < 1)
      margins.push_back(index - seams[0]);
    if (last > 1)
      margins.push_back(seams[1] - index - 1);
  }
  auto readSource = [&] {
    return read(stepIntoInput(access, 0, space), lanes);
  };
  Value isOutside;
  for (AffineExpr margin : margins) {
    Value test = buildIsNegative(margin, lanes);
    isOutside = isOutside
                    ? arith::OrIOp::create(rewriter, location, isOutside, test)
                    : test;
  }
  return isOutside ? choose(isOutside, access, lanes, readPadding, readSource)
                   : readSource();
}

Value ElementBuilder::readPiecewise(const Access &access, const Lanes &lanes) {
  Operation *op = access.getProducer();
  for (auto [dimension, index] : llvm::enumerate(access.indices)) {
    auto [first, last] = findPieces(op, dimension, index);
    for (AffineExpr seam :
         ArrayRef(findSeams(op, dimension, space)).slice(first, last - first))
      if (dependsOn(space.simplify((index - seam).floorDiv(lanes.width)),
                    lanes.variable))
        return mover.assemble(lanes, [&](int64_t lane) {
          return read({access.tensor, lanes.pick(access.indices, lane, space)},
                      Lanes(space));
        });
  }
  auto concat = dyn_cast<tensor::ConcatOp>(op);
  if (!concat)
    return readPad(access, lanes);
  auto [first, last] =
      findPieces(op, concat.getDim(), access.indices[concat.getDim()]);
  return readConcat(access, lanes, first, last);
}

} // namespace tenon::cpu
