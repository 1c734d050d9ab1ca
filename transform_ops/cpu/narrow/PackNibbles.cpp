#include "tenon/transform_ops/cpu/narrow/PackNibbles.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/transform_ops/cpu/narrow/FindNibble.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/simplify/NewOps.h"

using namespace mlir;

namespace tenon::cpu {

constexpr int64_t nibblesInWord = 8;

bool PackNibbles::isCandidate(Operation *op, const Options &) {
  return isContraction(op) && op->getNumResults() &&
         llvm::any_of(cast<linalg::LinalgOp>(op).getDpsInputs(),
                      [](Value input) {
                        return asRegular(findViewed(input).getDefiningOp());
                      });
}

/// The dimensions of the op's result that follow the terms. One that the stored
/// tensor lacks picks a part of an element, and goes with the one before it.
static std::pair<int64_t, int64_t> findTermDimensions(linalg::LinalgOp op,
                                                      const Reads::Load &load,
                                                      const Indices &terms) {
  AffineMap read = op.getMatchingIndexingMap(load.use);
  int64_t first = -1, last = -1;
  for (auto [dimension, loop] :
       llvm::enumerate(op.getIndexingMapsArray().back().getResults())) {
    std::optional<unsigned> place = read.getResultPosition(loop);
    bool isTerm =
        place ? llvm::any_of(terms,
                             [&](auto term) {
                               return dependsOn(load.access.indices[*place],
                                                term);
                             })
              : first >= 0 && last + 1 == static_cast<int64_t>(dimension);
    if (isTerm && first < 0)
      first = dimension;
    if (isTerm)
      last = dimension;
  }
  return {first, last};
}

Verdict<PackNibbles::Plan> PackNibbles::analyze(Operation *target,
                                                const Options &) {
  Verdict<Contraction> found = findContraction(target);
  if (found.isRefused())
    return found.takeRefusal();
  Indices terms = found->nest.find(target)->getReductionLoops();
  Plan plan;
  for (const Reads::Load *load : found->reads.getLoads(target)) {
    linalg::LinalgOp op = asRegular(load->use->getOwner());
    if (!op || op->getNumResults() != 1 || op.getNumReductionLoops() ||
        op.isDpsInit(load->use) || op.hasDynamicShape() ||
        !isReadByBody(*load->use) ||
        !getElementTypeOrSelf(load->access.tensor).isSignlessInteger() ||
        !ConstantReader::find(load->use->get()) ||
        llvm::any_of(plan.expansions,
                     [&](auto &other) { return other.op == op; }))
      continue;
    // A dot instruction is faster on whole bytes.
    auto [nibble, least] =
        findNibble(*load->use, /*looksAtData=*/isa<FloatType>(
                       getElementTypeOrSelf(target->getResult(0))));
    auto [first, last] = findTermDimensions(op, *load, terms);
    if (!nibble || first < 0)
      continue;
    Verdict<Evaluation> evaluation = Evaluation::plan(op, nibble);
    // A zero point for each group would grow to the size of the weight.
    if (!evaluation.isRefused() &&
        2 * ConstantReader::find(load->use->get())->size() *
                getElementBytes(load->use->get().getType()) >=
            cast<ShapedType>(op->getResult(0).getType()).getNumElements())
      plan.expansions.push_back(
          {op, load->use, nibble, least, first, last, std::move(*evaluation)});
  }
  if (plan.expansions.empty())
    return refuse("no input is computed from a constant through an integer of "
                  "at most 16 values")
        .neverApplies();
  return plan;
}

namespace {

/// The result's shape as what is before the terms, the terms, and the rest.
class WordLayout {
public:
  explicit WordLayout(PackNibbles::Expansion &expansion);

  Value buildWords(RewriterBase &rewriter);
  /// The nibbles, as i32 or f32, in the shape of the op's result.
  Value buildNibbles(RewriterBase &rewriter, Value words, Type element);

private:
  PackNibbles::Expansion &expansion;
  Location location;
  ArrayRef<int64_t> shape;
  SmallVector<ReassociationIndices> groups;
  SmallVector<int64_t> merged;
  /// The position of the terms in `merged`, and the words that hold them.
  int64_t terms, wordCount;
};

} // namespace

WordLayout::WordLayout(PackNibbles::Expansion &expansion)
    : expansion(expansion), location(expansion.op.getLoc()),
      shape(cast<ShapedType>(expansion.op->getResult(0).getType()).getShape()),
      terms(expansion.firstTerm > 0) {
  for (int64_t dimension : llvm::seq<int64_t>(shape.size())) {
    if (!dimension || dimension == expansion.firstTerm ||
        dimension == expansion.lastTerm + 1) {
      groups.emplace_back();
      merged.push_back(1);
    }
    groups.back().push_back(dimension);
    merged.back() *= shape[dimension];
  }
  wordCount = llvm::divideCeil(merged[terms], nibblesInWord);
}

Value WordLayout::buildWords(RewriterBase &rewriter) {
  SmallVector<int64_t> stored = merged;
  stored[terms] = wordCount;
  auto type = RankedTensorType::get(stored, rewriter.getI32Type());
  AsmResourceBlob blob = allocateElements(type);
  llvm::fill(blob.getMutableData(), 0);
  auto *row = reinterpret_cast<uint32_t *>(blob.getMutableData().data());
  int64_t inner = terms + 1 < type.getRank() ? merged.back() : 1, term = 0,
          column = 0;
  expansion.evaluation.run([&](Number value) {
    uint32_t nibble = (value.whole - expansion.least) & (nibbleValues - 1);
    row[term / nibblesInWord * inner + column] |=
        nibble << term % nibblesInWord * nibbleBits;
    if (++column < inner)
      return;
    column = 0;
    if (++term < merged[terms])
      return;
    term = 0;
    row += wordCount * inner;
  });
  return arith::ConstantOp::create(rewriter, location,
                                   toConstant(type, std::move(blob)));
}

/// A float is made with no conversion: the nibble stays where it is in the
/// mantissa, under an exponent that makes its lowest bit worth 1. One mask
/// picks both, and the implied leading bit is then subtracted.
static Value decode(ImplicitLocOpBuilder builder, Value word, Value place,
                    int64_t least, Type element) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, value, 32);
  };
  Value below = arith::MulIOp::create(builder, place, constant(nibbleBits));
  Value mask = constant(nibbleValues - 1);
  if (element.isInteger())
    return arith::AddIOp::create(
        builder,
        arith::AndIOp::create(
            builder, arith::ShRUIOp::create(builder, word, below), mask),
        constant(least));

  constexpr int64_t halfWord = 16, mantissaBits = 23, exponentBias = 127,
                    exponentMask = 255;
  Value half = arith::ShRUIOp::create(
      builder, word, arith::AndIOp::create(builder, below, constant(halfWord)));
  below = arith::AndIOp::create(builder, below, constant(halfWord - 1));
  Value exponent = arith::ShLIOp::create(
      builder,
      arith::SubIOp::create(builder, constant(exponentBias + mantissaBits),
                            below),
      constant(mantissaBits));
  mask = arith::OrIOp::create(builder, exponent,
                              arith::ShLIOp::create(builder, mask, below));
  Value bits = arith::AndIOp::create(
      builder,
      arith::OrIOp::create(builder, half,
                           constant(exponentMask << mantissaBits)),
      mask);
  Value offset = arith::SubFOp::create(
      builder, arith::BitcastOp::create(builder, element, exponent),
      arith::ConstantOp::create(builder, builder.getF32FloatAttr(least)));
  return arith::SubFOp::create(
      builder, arith::BitcastOp::create(builder, element, bits), offset);
}

Value WordLayout::buildNibbles(RewriterBase &rewriter, Value words,
                               Type element) {
  auto type = cast<RankedTensorType>(words.getType());
  SmallVector<int64_t> split(type.getShape());
  split.insert(split.begin() + terms + 1, nibblesInWord);
  AffineMap all = rewriter.getMultiDimIdentityMap(split.size());
  Value nibbles = createGeneric(
      rewriter, location, words,
      tensor::EmptyOp::create(rewriter, location, split, element),
      {all.dropResult(terms + 1), all},
      [&](OpBuilder &builder, ValueRange values) -> Value {
        Value place = arith::IndexCastOp::create(
            builder, location, builder.getI32Type(),
            linalg::IndexOp::create(builder, location, terms + 1));
        return decode({location, builder}, values[0], place, expansion.least,
                      element);
      });
  SmallVector<ReassociationIndices> joined;
  for (int64_t dimension : llvm::seq<int64_t>(split.size())) {
    if (dimension != terms + 1)
      joined.emplace_back();
    joined.back().push_back(dimension);
  }
  nibbles =
      tensor::CollapseShapeOp::create(rewriter, location, nibbles, joined);
  if (merged[terms] % nibblesInWord)
    nibbles = tensor::ExtractSliceOp::create(
        rewriter, location, nibbles,
        SmallVector<OpFoldResult>(merged.size(), rewriter.getIndexAttr(0)),
        getAsIndexOpFoldResult(rewriter.getContext(), merged),
        SmallVector<OpFoldResult>(merged.size(), rewriter.getIndexAttr(1)));
  if (merged.size() == shape.size())
    return nibbles;
  return tensor::ExpandShapeOp::create(
      rewriter, location, type.clone(shape, element), nibbles, groups);
}

/// The same op, reading `nibbles` in place of the stored tensor.
static Value rebuild(RewriterBase &rewriter,
                     const PackNibbles::Expansion &expansion, Value nibbles) {
  linalg::LinalgOp op = expansion.op;
  Location location = op.getLoc();
  unsigned position = expansion.stored->getOperandNumber();
  SmallVector<Value> inputs = op.getDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  inputs[position] = nibbles;
  maps[position] = maps.back();
  DenseSet<Value> replaced{op.getBlock()->getArgument(position)};
  return createGeneric(
      rewriter, location, inputs, op.getDpsInits()[0], maps,
      [&](OpBuilder &builder, ValueRange values) {
        IRMapping mapping;
        mapping.map(op.getBlock()->getArguments(), values);
        Value nibble = expansion.nibble;
        auto convert = [&](Type type) {
          return convertScalarToDtype(builder, location, values[position], type,
                                      /*isUnsignedCast=*/false);
        };
        bool isFloat = isa<FloatType>(values[position].getType());
        if (!isFloat)
          mapping.map(nibble, convert(nibble.getType()));
        for (Operation &inner : op.getBlock()->without_terminator()) {
          if (llvm::any_of(inner.getOperands(), [&](Value v) {
                return v != nibble && replaced.contains(v);
              }))
            replaced.insert_range(inner.getResults());
          else if (isFloat && llvm::is_contained(inner.getOperands(), nibble))
            mapping.map(inner.getResult(0),
                        convert(inner.getResult(0).getType()));
          else
            builder.clone(inner, mapping);
        }
        return mapping.lookupOrDefault(op.getBlock()->back().getOperand(0));
      });
}

void PackNibbles::commit(Plan &plan, RewriterBase &rewriter,
                         Produced &produced) {
  for (Expansion &expansion : plan.expansions) {
    rewriter.setInsertionPoint(expansion.op);
    WordLayout layout(expansion);
    Value words = layout.buildWords(rewriter);
    produced.add(0, words.getDefiningOp());
    bool becomesFloat =
        llvm::all_of(expansion.nibble.getUsers(), [&](Operation *user) {
          return user->getParentOp() == expansion.op &&
                 (isa<arith::SIToFPOp>(user) ||
                  (isa<arith::UIToFPOp>(user) && expansion.least >= 0));
        });
    Type element =
        becomesFloat ? Type(rewriter.getF32Type()) : rewriter.getI32Type();
    replaceAndPrune(rewriter, expansion.op,
                    rebuild(rewriter, expansion,
                            layout.buildNibbles(rewriter, words, element)));
  }
}

} // namespace tenon::cpu
