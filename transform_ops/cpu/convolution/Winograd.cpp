#include "tenon/transform_ops/cpu/convolution/Winograd.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/kernels/Lanes.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/tiling/BlockBuilder.h"

using namespace mlir;

namespace tenon::cpu {

constexpr int64_t windowSide = 3;
constexpr size_t resourceAlignment = 64;
constexpr int64_t maxWeightElements = int64_t{1} << 24;

namespace {

using Matrix = SmallVector<SmallVector<double, 6>, 6>;

/// For a row `x` of the image and a row `w` of the weight, the results are
/// `result * ((image * x) .* (weight * w))`. Squares take each matrix twice.
struct Transforms {
  Matrix image, weight, result;
};

} // namespace

/// From Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks".
static Transforms getTransforms(int64_t side) {
  if (side == 2)
    return {{{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}},
            {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}},
            {{1, 1, 1, 0}, {0, 1, -1, -1}}};
  return {{{4, 0, -5, 0, 1, 0},
           {0, -4, -4, 1, 1, 0},
           {0, 4, -4, -1, 1, 0},
           {0, -2, -1, 2, 1, 0},
           {0, 2, -1, -2, 1, 0},
           {0, 4, 0, -5, 0, 1}},
          {{1. / 4, 0, 0},
           {-1. / 6, -1. / 6, -1. / 6},
           {-1. / 6, 1. / 6, -1. / 6},
           {1. / 24, 1. / 12, 1. / 6},
           {1. / 24, -1. / 12, 1. / 6},
           {0, 0, 1}},
          {{1, 1, 1, 1, 1, 0},
           {0, 1, -1, 2, -2, 0},
           {0, 1, 1, 4, 4, 0},
           {0, 1, -1, 8, -8, 1}}};
}

/// `matrix * square * matrix'`, with squares in row-major order. `weigh` gives
/// the sum of some elements times one row of the matrix.
template <typename T, typename Weigh>
static SmallVector<T, 36> transform(const Matrix &matrix,
                                    SmallVector<T, 36> square, Weigh weigh) {
  size_t terms = matrix[0].size();
  for (int pass = 0; pass < 2; ++pass) {
    size_t rows = square.size() / terms;
    SmallVector<T, 36> transposed(rows * matrix.size());
    for (size_t row : llvm::seq(rows))
      for (auto [column, factors] : llvm::enumerate(matrix))
        transposed[column * rows + row] =
            weigh(ArrayRef(square).slice(row * terms, terms), factors);
    square = std::move(transposed);
  }
  return square;
}

void Winograd::Options::read(OptionReader &reader) {
  reader.read("side", side);
  if (side != 2 && side != 4)
    reader.reject("side", "must be 2 or 4");
}

static bool sumsProductsOfF32(linalg::LinalgOp op) {
  Block *body = op.getBlock();
  auto sum =
      body->getTerminator()->getOperand(0).getDefiningOp<arith::AddFOp>();
  if (!sum || !sum.getType().isF32() || body->getNumArguments() != 3 ||
      !llvm::hasNItems(*body, 3))
    return false;
  Operation &product = body->front();
  auto takes = [](Operation *inner, Value first, Value second) {
    return llvm::is_contained(inner->getOperands(), first) &&
           llvm::is_contained(inner->getOperands(), second);
  };
  return isa<arith::MulFOp>(product) &&
         takes(&product, body->getArgument(0), body->getArgument(1)) &&
         takes(sum, product.getResult(0), body->getArgument(2));
}

Verdict<Winograd::Plan> Winograd::analyze(Operation *target,
                                          const Options &options) {
  Verdict<Convolution> found = findConvolution(target);
  if (found.isRefused())
    return found.takeRefusal();
  linalg::LinalgOp op = found->op;
  if (!found->weight || !sumsProductsOfF32(op))
    return refuse("the body is not a sum of products of f32").neverApplies();
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  AffineMap image = op.getMatchingIndexingMap(found->image);
  if (found->channels.size() != 1 || found->summedChannels.size() != 1 ||
      image.isFunctionOfDim(found->channels[0]))
    return refuse("the convolution is depthwise, or has groups");

  IndexSpace space(op.getContext());
  auto loops = llvm::map_to_vector(llvm::seq(op.getNumLoops()), [&](unsigned) {
    return space.addVariable(space.constant(IndexSpace::Range::unbounded));
  });
  // The last two dimensions of positions slide, and any before them does not.
  SmallVector<unsigned, 2> offsets;
  for (unsigned position : ArrayRef(found->pixels).take_back(2))
    for (unsigned offset : found->window)
      if (sizes[offset] == windowSide &&
          llvm::any_of(image.getResults(), [&](AffineExpr index) {
            return space.simplify(index) ==
                   space.simplify(loops[position] + loops[offset]);
          }))
        offsets.push_back(offset);
  if (offsets.size() != 2 || found->window.size() != 2 ||
      offsets[0] == offsets[1] ||
      image.getNumResults() != found->pixels.size() + 1 ||
      getVariables(image.getResults()).size() + 1 != loops.size())
    return refuse("the window is not 3 by 3, with strides and dilations of 1");
  if (llvm::is_contained(sizes, 0))
    return refuse("a loop has no steps");

  Access weight = accessOperand(*found->weight, loops, space);
  std::optional<ConstantReader> constant = ConstantReader::find(weight.tensor);
  auto type = cast<ShapedType>(weight.tensor.getType());
  if (!constant || !type.hasStaticShape() ||
      type.getNumElements() > maxWeightElements ||
      getVariables(weight.indices).size() != 4)
    return refuse("the weight is not a constant of at most {0} elements with "
                  "its data at hand",
                  maxWeightElements);
  Substitution bounded, origin;
  for (auto [loop, size] : llvm::zip(loops, sizes))
    bounded[loop] =
        space.addVariable(space.constant(std::max<int64_t>(size, 1)));
  weight.indices = space.substitute(weight.indices, bounded);
  for (Value stored = findViewed(weight.tensor); weight.tensor != stored;)
    weight = stepThroughView(weight, space);
  AffineExpr position = space.constant(0);
  if (constant->size() != 1)
    for (auto [index, size] :
         llvm::zip(weight.indices,
                   cast<ShapedType>(weight.tensor.getType()).getShape()))
      position = space.simplify(position * size + index);
  SmallVector<int64_t> strides;
  for (AffineExpr loop : loops) {
    origin[bounded[loop]] = space.constant(0);
    strides.push_back(
        space.getSlope(position, bounded[loop]).value_or(ShapedType::kDynamic));
  }
  int64_t start = getStatic(space.substitute(position, origin));
  if (auto [min, max] = space.getRange(position);
      min < 0 || max >= constant->size() || ShapedType::isDynamic(start) ||
      ShapedType::isDynamicShape(strides))
    return refuse("the weight is not read from its constant in regular steps");

  Verdict<Processor> processor = findProcessor(target);
  if (processor.isRefused())
    return processor.takeRefusal();
  return Plan{*found,
              options.side,
              processor->vectorBytes,
              {offsets[0], offsets[1]},
              *constant,
              start,
              strides};
}

/// Indexed by the point of a square, the image's channel and the result's.
static TypedAttr transformWeight(const Winograd::Plan &plan,
                                 const Matrix &matrix) {
  const Convolution &convolution = plan.convolution;
  SmallVector<int64_t> sizes = convolution.op.getStaticLoopRanges();
  unsigned input = convolution.summedChannels[0];
  unsigned output = convolution.channels[0];
  int64_t points = matrix.size() * matrix.size();
  int64_t pairs = sizes[input] * sizes[output];
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      points * pairs * sizeof(float), resourceAlignment);
  auto *numbers = reinterpret_cast<float *>(blob.getMutableData().data());
  auto weigh = [](ArrayRef<double> terms, ArrayRef<double> factors) {
    return std::inner_product(terms.begin(), terms.end(), factors.begin(), 0.0);
  };
  for (int64_t pair : llvm::seq(pairs)) {
    int64_t start = plan.start + pair / sizes[output] * plan.strides[input] +
                    pair % sizes[output] * plan.strides[output];
    SmallVector<double, 36> window;
    for (int64_t row : llvm::seq(windowSide))
      for (int64_t column : llvm::seq(windowSide))
        window.push_back(
            plan.weight[start + row * plan.strides[plan.offsets[0]] +
                        column * plan.strides[plan.offsets[1]]]
                .real);
    for (auto [point, number] :
         llvm::enumerate(transform(matrix, window, weigh)))
      numbers[point * pairs + pair] = static_cast<float>(number);
  }
  auto type =
      RankedTensorType::get({points, sizes[input], sizes[output]},
                            Float32Type::get(convolution.op.getContext()));
  return DenseResourceElementsAttr::get(type, "winograd", std::move(blob));
}

namespace {

class WinogradBuilder {
public:
  WinogradBuilder(RewriterBase &rewriter, const Winograd::Plan &plan);

  /// Returns the products, and then the result.
  std::pair<Value, Value> build();

private:
  /// Gets the square's number, its corner along each dimension of pixels, and
  /// some channels.
  using SquareBody = function_ref<Value(AffineExpr, const Indices &, AffineExpr,
                                        const Lanes &, Value)>;

  Value forEachSquare(unsigned channelLoop, Value tensor, SquareBody body,
                      Indices corner = {}, AffineExpr number = nullptr);
  Value createBuffer(const Indices &sizes);
  SmallVector<Value, 36> apply(const Matrix &matrix,
                               const SmallVector<Value, 36> &square);
  Value transformImage();
  Value multiply(Value image);
  Value transformProducts(Value products);
  AffineExpr getSize(unsigned loop) { return space.getLoopSize(op, loop); }

  RewriterBase &rewriter;
  const Winograd::Plan &plan;
  const Convolution &convolution;
  linalg::LinalgOp op;
  Location location;
  Nest nest;
  IndexSpace &space;
  LoopBuilder loops;
  LaneMover mover;
  Transforms transforms;
  /// For each dimension of pixels, a square's side and the number of squares.
  SmallVector<int64_t> sides;
  Indices counts;
  AffineExpr squares, points;
};

} // namespace

WinogradBuilder::WinogradBuilder(RewriterBase &rewriter,
                                 const Winograd::Plan &plan)
    : rewriter(rewriter), plan(plan), convolution(plan.convolution),
      op(convolution.op), location(op.getLoc()), nest(op), space(nest.space),
      loops(rewriter, location, space), mover(rewriter, location, space),
      transforms(getTransforms(plan.side)),
      sides(convolution.pixels.size() - 2, 1), squares(space.constant(1)),
      points(
          space.constant(transforms.image.size() * transforms.image.size())) {
  sides.append(2, plan.side);
  for (auto [loop, side] : llvm::zip(convolution.pixels, sides)) {
    counts.push_back(space.simplify(getSize(loop).ceilDiv(side)));
    squares = space.simplify(squares * counts.back());
  }
}

Value WinogradBuilder::createBuffer(const Indices &sizes) {
  Indices most;
  for (AffineExpr size : sizes) {
    int64_t bound = space.getRange(size).max;
    most.push_back(bound <= maxWeightElements ? space.constant(bound) : size);
  }
  return createEmpty(rewriter, location, most, rewriter.getF32Type(), space);
}

Value WinogradBuilder::forEachSquare(unsigned channelLoop, Value tensor,
                                     SquareBody body, Indices corner,
                                     AffineExpr number) {
  if (size_t level = corner.size(); level < counts.size())
    return loops.repeat(
        counts[level], {tensor}, [&](AffineExpr index, Carried now) {
          Indices inner = corner;
          inner.push_back(index * sides[level]);
          return Carried{forEachSquare(
              channelLoop, now[0], body, inner,
              number ? space.simplify(number * counts[level] + index) : index)};
        })[0];
  int64_t width = plan.vectorBytes / sizeof(float);
  return loops.coverInVectors(
      getSize(channelLoop), width, width, {tensor},
      [&](LoopBuilder::Span span, Carried now) {
        Lanes lanes(rewriter, location, space, width,
                    space.constant(span.size));
        return Carried{
            body(number, corner, span.offset + lanes.variable, lanes, now[0])};
      })[0];
}

SmallVector<Value, 36>
WinogradBuilder::apply(const Matrix &matrix,
                       const SmallVector<Value, 36> &square) {
  auto fused = arith::FastMathFlags::contract;
  auto weigh = [&](ArrayRef<Value> terms, ArrayRef<double> factors) {
    // Each row has a 1, which starts the sum.
    size_t first = llvm::find(factors, 1) - factors.begin();
    Value sum = terms[first];
    for (auto [position, term, factor] : llvm::enumerate(terms, factors)) {
      if (position == first || factor == 0)
        continue;
      Value scaled = term;
      if (std::abs(factor) != 1)
        scaled = arith::MulFOp::create(
            rewriter, location, term,
            createScalarOrSplatConstant(
                rewriter, location, term.getType(),
                APFloat(static_cast<float>(std::abs(factor)))),
            fused);
      if (factor > 0)
        sum = arith::AddFOp::create(rewriter, location, sum, scaled, fused);
      else
        sum = arith::SubFOp::create(rewriter, location, sum, scaled, fused);
    }
    return sum;
  };
  return transform(matrix, square, weigh);
}

Value WinogradBuilder::transformImage() {
  unsigned channelLoop = convolution.summedChannels[0];
  int64_t side = transforms.image.size();
  auto buildSquare = [&](AffineExpr number, const Indices &corner,
                         AffineExpr channel, const Lanes &lanes, Value buffer) {
    Indices point(op.getNumLoops(), space.constant(0));
    point[channelLoop] = channel;
    for (auto [loop, index] : llvm::zip(convolution.pixels, corner))
      point[loop] = index;
    // Past the image's edge, the last pixel stands in. It reaches only results
    // that are not kept.
    std::array<Indices, 2> places;
    ArrayRef<unsigned> sliding = ArrayRef(convolution.pixels).take_back(2);
    for (auto [loop, along] : llvm::zip(sliding, places))
      for (int64_t offset : llvm::seq(side))
        along.push_back(space.buildMin(rewriter, location, point[loop] + offset,
                                       getSize(loop) + (windowSide - 2)));
    SmallVector<Value, 36> square;
    for (AffineExpr row : places[0])
      for (AffineExpr column : places[1]) {
        point[sliding[0]] = row;
        point[sliding[1]] = column;
        square.push_back(
            mover.load(accessOperand(*convolution.image, point, space), lanes));
      }
    for (auto [position, value] :
         llvm::enumerate(apply(transforms.image, square)))
      buffer = mover.store(
          value, {buffer, {number, space.constant(position), channel}}, lanes,
          /*mayOverrun=*/false);
    return buffer;
  };
  return forEachSquare(channelLoop,
                       createBuffer({squares, points, getSize(channelLoop)}),
                       buildSquare);
}

Value WinogradBuilder::multiply(Value image) {
  Value weight;
  {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointAfterValue(findViewed(convolution.weight->get()));
    weight = arith::ConstantOp::create(
        rewriter, location, transformWeight(plan, transforms.weight));
  }
  auto takeSquares = [&](Value buffer) -> Value {
    SmallVector<OpFoldResult> sizes =
        tensor::getMixedSizes(rewriter, location, buffer);
    sizes[0] = space.build(rewriter, location, squares);
    return rewriter.createOrFold<tensor::ExtractSliceOp>(
        location, buffer,
        SmallVector<OpFoldResult>(3, rewriter.getIndexAttr(0)), sizes,
        SmallVector<OpFoldResult>(3, rewriter.getIndexAttr(1)));
  };
  Value zero = arith::ConstantOp::create(rewriter, location,
                                         rewriter.getF32FloatAttr(0));
  Value sums = takeSquares(
      createBuffer({squares, points, getSize(convolution.channels[0])}));
  sums = linalg::FillOp::create(rewriter, location, zero, sums).getResult(0);
  AffineExpr square, point, output, input;
  bindDims(op.getContext(), square, point, output, input);
  SmallVector<utils::IteratorType> kinds(3, utils::IteratorType::parallel);
  kinds.push_back(utils::IteratorType::reduction);
  SmallVector<Indices> indices{
      {square, point, input}, {point, input, output}, {square, point, output}};
  auto product = linalg::GenericOp::create(
      rewriter, location, sums.getType(), {takeSquares(image), weight}, sums,
      AffineMap::inferFromExprList(indices, op.getContext()), kinds);
  rewriter.cloneRegionBefore(op->getRegion(0), product.getRegion(),
                             product.getRegion().end());
  return product.getResult(0);
}

/// Gives whole squares, indexed by the pixels and then the channel.
Value WinogradBuilder::transformProducts(Value products) {
  Indices sizes;
  for (auto [count, side] : llvm::zip(counts, sides))
    sizes.push_back(space.simplify(count * side));
  sizes.push_back(getSize(convolution.channels[0]));
  auto buildSquare = [&](AffineExpr number, const Indices &corner,
                         AffineExpr channel, const Lanes &lanes, Value buffer) {
    SmallVector<Value, 36> square;
    for (int64_t point : llvm::seq(getStatic(points)))
      square.push_back(mover.load(
          {products, {number, space.constant(point), channel}}, lanes));
    for (auto [position, value] :
         llvm::enumerate(apply(transforms.result, square))) {
      Indices place = corner;
      place.end()[-2] = place.end()[-2] + position / plan.side;
      place.back() = place.back() + position % plan.side;
      place.push_back(channel);
      buffer = mover.store(value, {buffer, place}, lanes, /*mayOverrun=*/false);
    }
    return buffer;
  };
  return forEachSquare(convolution.channels[0], createBuffer(sizes),
                       buildSquare);
}

std::pair<Value, Value> WinogradBuilder::build() {
  Value products = multiply(transformImage());
  Access sums{transformProducts(products), {}};
  const Indices &point = nest.members[0].loops;
  for (unsigned loop :
       llvm::concat<const unsigned>(convolution.pixels, convolution.channels))
    sums.indices.push_back(point[loop]);
  sums = BlockBuilder(rewriter, nest).slice(sums);

  // The nest's axes are the dimensions of the result.
  Value init = op.getDpsInits()[0];
  size_t rank = nest.axes.size();
  auto add = linalg::GenericOp::create(
      rewriter, location, init.getType(), sums.tensor, init,
      {AffineMap::get(rank, 0, sums.indices, op.getContext()),
       rewriter.getMultiDimIdentityMap(rank)},
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [](OpBuilder &builder, Location at, ValueRange arguments) {
        Value sum =
            arith::AddFOp::create(builder, at, arguments[1], arguments[0]);
        linalg::YieldOp::create(builder, at, sum);
      });
  return {products, add.getResult(0)};
}

void Winograd::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  rewriter.setInsertionPoint(plan.convolution.op);
  auto [products, result] = WinogradBuilder(rewriter, plan).build();
  produced.add(0, products.getDefiningOp());
  replaceAndPrune(rewriter, plan.convolution.op, result);
}

} // namespace tenon::cpu
