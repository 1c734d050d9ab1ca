#include "tenon/transform_ops/cpu/tiling/BlockBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

/// A dynamic size with a larger bound gets a buffer of just that size.
constexpr int64_t maxStaticSide = 1 << 20;
constexpr int64_t collidingRowSize = 128, spareElements = 16;

void BlockBuilder::cut(AffineExpr variable, AffineExpr offset,
                       AffineExpr size) {
  locals[variable] = space.simplify(space.addVariable(size));
  placement[variable] = offset + locals[variable];
}

void BlockBuilder::cutToPiece(AffineExpr variable, AffineExpr step,
                              AffineExpr index) {
  AffineExpr total = space.getCount(variable), offset = index * step;
  int64_t size = getStatic(step), all = getStatic(total);
  if (step == total || (size > 0 && space.getDivisor(total) % size == 0))
    return cut(variable, offset, step);
  if (size < 0 || all < 0 || all < size)
    return cut(variable, offset,
               space.buildMin(rewriter, location, step, total - offset));
  // A choice between constants lets the kernel be built for just those two.
  auto build = [&](AffineExpr value) {
    return space.buildValue(rewriter, location, value);
  };
  Value position = build(index), last = build(space.constant(all / size));
  Value isLast = arith::CmpIOp::create(
      rewriter, location, arith::CmpIPredicate::eq, position, last);
  Value rest = build(space.constant(all % size));
  cut(variable, offset,
      space.get(
          arith::SelectOp::create(rewriter, location, isLast, rest, build(step))
              .getResult()));
}

AffineExpr BlockBuilder::getLocal(AffineExpr variable) const {
  return locals.lookup_or(variable, variable);
}

bool BlockBuilder::isSliceable(const Indices &indices) const {
  return llvm::all_of(indices, [&](AffineExpr index) {
    return llvm::all_of(getVariables(index), [&](AffineExpr variable) {
      return space.getSlope(index, variable).value_or(0) > 0;
    });
  });
}

Access BlockBuilder::slice(const Access &access, bool always) {
  auto type = dyn_cast<RankedTensorType>(access.tensor.getType());
  if (!type)
    return access;
  Access sliced{access.tensor, {}};
  Indices offsets, sizes;
  SmallVector<int64_t> shape;
  bool isWhole = !always;
  for (auto [dimension, index] : llvm::enumerate(access.indices)) {
    Substitution first, last;
    for (AffineExpr variable : getVariables(index)) {
      first[variable] = space.constant(0);
      last[variable] = space.getCount(variable) - 1;
    }
    AffineExpr offset = space.substitute(index, first);
    offsets.push_back(offset);
    sizes.push_back(space.substitute(index - offset + 1, last));
    // A window over no steps at all would have a negative size.
    if (!first.empty() && !isa<AffineDimExpr>(space.simplify(index - offset)))
      sizes.back() =
          space.buildMax(rewriter, location, sizes.back(), space.constant(0));
    isWhole &= !first.empty() && getStatic(offset) == 0 &&
               sizes.back() == space.getSize(access.tensor, dimension);
    if (!first.empty()) {
      sliced.indices.push_back(space.simplify(index - offset));
      shape.push_back(getStatic(sizes.back()));
    }
  }
  if (isWhole)
    return sliced;
  auto build = [&](const Indices &list) {
    return llvm::map_to_vector(list, [&](AffineExpr value) {
      return space.build(rewriter, location, value);
    });
  };
  SmallVector<OpFoldResult> starts = build(offsets), lengths = build(sizes);
  sliced.tensor = tensor::ExtractSliceOp::create(
      rewriter, location, type.clone(shape), access.tensor, starts, lengths,
      SmallVector<OpFoldResult>(sizes.size(), rewriter.getIndexAttr(1)));
  return sliced;
}

Access BlockBuilder::gather(const Access &access) {
  Access tile = createScratch(getVariables(access.indices),
                              getElementTypeOrSelf(access.tensor));
  tile.tensor = createGeneric(
      location, {}, tile, {}, [&](ValueRange, IndexBuilder buildIndex) {
        auto indices = llvm::map_to_vector(access.indices, buildIndex);
        return Carried{tensor::ExtractOp::create(rewriter, location,
                                                 access.tensor, indices)};
      })[0];
  return tile;
}

tensor::ExtractSliceOp BlockBuilder::addDestination(Value tensor, Value old) {
  const Indices &indices = nest.results[destinations.size()].indices;
  Access sliced =
      slice({tensor, space.substitute(indices, placement)}, /*always=*/true);
  destinations.emplace_back(old, sliced);
  return sliced.tensor.getDefiningOp<tensor::ExtractSliceOp>();
}

/// The others are read by the root alone, as it is laid out.
static bool feedsReduction(const Nest &nest, const Member &member) {
  SmallPtrSet<Operation *, 8> reached{member.op};
  for (const Member &producer : llvm::reverse(nest.members))
    for (OpOperand *reader : reached.contains(producer.op)
                                 ? ArrayRef(producer.readers)
                                 : ArrayRef<OpOperand *>()) {
      if (reader && nest.find(reader->getOwner())->reduces())
        return true;
      reached.insert(reader ? reader->getOwner() : nullptr);
    }
  return false;
}

Indices BlockBuilder::getTileVariables(const Member &member,
                                       unsigned result) const {
  Indices variables = getVariables(member.accessResult(result, space).indices);
  llvm::erase_if(variables, [&](AffineExpr variable) {
    return isa<AffineConstantExpr>(getLocal(variable));
  });
  if (AffineExpr *last = llvm::find(variables, innermost);
      last != variables.end() && feedsReduction(nest, member))
    std::rotate(last, last + 1, variables.end());
  return variables;
}

/// Nothing unless the access leads to a member.
std::optional<Access> BlockBuilder::readTile(Access access) {
  while (nest.views.contains(access.getProducer()))
    access = stepThroughView(access, space);
  const Member *member = nest.find(access.getProducer());
  if (!member)
    return std::nullopt;
  unsigned result = cast<OpResult>(access.tensor).getResultNumber();
  Indices written = member->accessResult(result, space).indices;
  Access tile{tiles.at(access.tensor), {}};
  for (AffineExpr variable : getTileVariables(*member, result))
    tile.indices.push_back(
        nest.isCut(variable)
            ? getLocal(variable)
            : space.substitute(access.indices[llvm::find(written, variable) -
                                              written.begin()],
                               placement));
  return tile;
}

Access BlockBuilder::read(Access access) {
  for (auto [result, destination] : llvm::zip(nest.results, destinations))
    if (access == Access{destination.first, result.indices})
      return destination.second;
  if (std::optional<Access> tile = readTile(access)) {
    access = *tile;
  } else {
    access.indices = space.substitute(access.indices, placement);
    // Fills, broadcasts and transposes become indexing maps.
    for (size_t step = 0; step < Nest::maxMembers; ++step) {
      Operation *op = access.getProducer();
      if (!isa_and_present<linalg::LinalgOp>(op) || !isView(op) ||
          !isa<RankedTensorType>(access.tensor.getType()))
        break;
      access = stepThroughView(access, space);
    }
  }
  return isSliceable(access.indices) ? slice(access) : gather(access);
}

Access BlockBuilder::createScratch(const Indices &variables, Type element,
                                   int64_t rowSize) {
  Indices sizes;
  for (AffineExpr variable : variables) {
    AffineExpr size = space.getCount(variable);
    int64_t most = std::max<int64_t>(space.getRange(size).max, 0);
    if (variable == variables.back())
      most = std::max(most, rowSize);
    if (spreadsRows && variables.size() > 1 && variable == variables.back() &&
        most % collidingRowSize == 0)
      most += spareElements;
    sizes.push_back(most <= maxStaticSide ? space.constant(most) : size);
  }
  return slice(
      {createEmpty(rewriter, location, sizes, element, space), variables});
}

Carried BlockBuilder::createGeneric(Location at, SmallVector<Access> inputs,
                                    ArrayRef<Access> inits,
                                    const Indices &reduced, BodyBuilder body) {
  Indices loops = getVariables(inits[0].indices);
  SmallVector<utils::IteratorType> kinds(loops.size(),
                                         utils::IteratorType::parallel);
  for (AffineExpr variable : reduced) {
    loops.push_back(variable);
    kinds.push_back(utils::IteratorType::reduction);
    // Some operand has to give the loop its size.
    if (llvm::none_of(inputs, [&](const Access &input) {
          return llvm::is_contained(input.indices, variable);
        }))
      inputs.push_back({createEmpty(rewriter, at, space.getCount(variable),
                                    rewriter.getI8Type(), space),
                        {variable}});
  }
  Substitution dimensions;
  for (auto [position, variable] : llvm::enumerate(loops))
    dimensions[variable] = rewriter.getAffineDimExpr(position);
  SmallVector<Value> operands;
  SmallVector<AffineMap> maps;
  for (const Access &access : llvm::concat<const Access>(inputs, inits)) {
    operands.push_back(access.tensor);
    maps.push_back(
        AffineMap::get(loops.size(), 0,
                       llvm::map_to_vector(
                           access.indices,
                           [&](AffineExpr i) { return i.replace(dimensions); }),
                       rewriter.getContext()));
  }
  ValueRange outputs = ValueRange(operands).take_back(inits.size());
  auto generic = linalg::GenericOp::create(
      rewriter, at, outputs.getTypes(),
      ValueRange(operands).drop_back(inits.size()), outputs, maps, kinds);
  OpBuilder::InsertionGuard guard(rewriter);
  Block *block = rewriter.createBlock(&generic.getRegion());
  for (Value operand : operands)
    block->addArgument(getElementTypeOrSelf(operand), at);
  auto buildIndex = [&](AffineExpr index) {
    Substitution position;
    for (AffineExpr variable : getVariables(index))
      position[variable] = space.get(
          linalg::IndexOp::create(rewriter, at,
                                  llvm::find(loops, variable) - loops.begin())
              .getResult());
    return space.buildValue(rewriter, at, index.replace(position));
  };
  linalg::YieldOp::create(rewriter, at,
                          body(block->getArguments(), buildIndex));
  return generic.getResults();
}

Access BlockBuilder::copy(const Access &source, const Access &destination) {
  if (source == destination)
    return source;
  return {createGeneric(location, {source}, destination, {},
                        [](ValueRange arguments, IndexBuilder) {
                          return Carried{arguments[0]};
                        })[0],
          destination.indices};
}

SmallVector<Access> BlockBuilder::readInputs(const Member &member,
                                             OpOperand *skipped) {
  SmallVector<Access> inputs;
  for (OpOperand &operand : member.op->getOpOperands()) {
    bool isInput = !member.op.isDpsInit(&operand) || !member.reduces();
    inputs.push_back(isInput && &operand != skipped && isReadByBody(operand)
                         ? read(accessOperand(operand, member.loops, space))
                         : Access());
  }
  return inputs;
}

SmallVector<Access> BlockBuilder::createTiles(const Member &member) {
  if (member.op == nest.root)
    return llvm::to_vector(llvm::make_second_range(destinations));
  SmallVector<Access> created;
  for (OpResult result : member.op->getResults()) {
    Indices variables = getTileVariables(member, result.getResultNumber());
    for (AffineExpr &variable : variables)
      variable = getLocal(variable);
    created.push_back(createScratch(variables, getElementTypeOrSelf(result)));
  }
  return created;
}

SmallVector<Access> BlockBuilder::createInits(const Member &member) {
  SmallVector<Access> inits = createTiles(member);
  if (member.reduces())
    for (auto [tile, init] : llvm::zip(inits, member.op.getDpsInitsMutable()))
      tile = copy(read(accessOperand(init, member.loops, space)), tile);
  return inits;
}

Carried BlockBuilder::buildMember(const Member &member, ArrayRef<Access> inputs,
                                  ArrayRef<Access> inits) {
  Indices loops = space.substitute(member.loops, placement), reduced;
  for (AffineExpr variable : member.getReductionLoops())
    llvm::append_range(reduced, getVariables(getLocal(variable)));
  Block *old = member.op.getBlock();
  auto cloneBody = [&](ValueRange arguments, IndexBuilder buildIndex) {
    IRMapping mapping;
    if (member.reduces())
      mapping.map(old->getArguments().take_back(inits.size()),
                  arguments.take_back(inits.size()));
    for (auto [argument, input] : llvm::zip(old->getArguments(), inputs))
      if (input.tensor) {
        mapping.map(argument, arguments.front());
        arguments = arguments.drop_front();
      }
    for (Operation &op : old->without_terminator()) {
      if (auto index = dyn_cast<linalg::IndexOp>(op))
        mapping.map(index.getResult(), buildIndex(loops[index.getDim()]));
      else
        rewriter.clone(op, mapping);
    }
    return llvm::map_to_vector(
        old->getTerminator()->getOperands(),
        [&](Value v) { return mapping.lookupOrDefault(v); });
  };
  Carried results =
      createGeneric(member.op->getLoc(),
                    llvm::filter_to_vector(
                        inputs, [](auto &input) { return !!input.tensor; }),
                    inits, reduced, cloneBody);
  setTiles(member, results);
  return results;
}

Carried BlockBuilder::buildMember(const Member &member) {
  SmallVector<Access> inputs = readInputs(member);
  Indices variables = getTileVariables(member, 0);
  for (AffineExpr &variable : variables)
    variable = getLocal(variable);
  for (const Member &producer : nest.members) {
    Access tile{tiles.lookup(producer.op->getResult(0)), variables};
    // Members are built from the last to the first.
    bool isLastReader = llvm::all_of(producer.readers, [&](OpOperand *reader) {
      return reader && nest.find(reader->getOwner()) >= &member;
    });
    if (tile.tensor && isLastReader && !member.reduces() &&
        member.op->getNumResults() == 1 &&
        getElementTypeOrSelf(tile.tensor) ==
            getElementTypeOrSelf(member.op->getResult(0)) &&
        llvm::is_contained(inputs, tile))
      return buildMember(member, inputs, tile);
  }
  return buildMember(member, inputs, createInits(member));
}

Carried
BlockBuilder::accumulate(const Member &member, SmallVector<Access> inits,
                         int64_t step, AffineExpr count,
                         function_ref<Carried(ArrayRef<Access>)> buildPiece) {
  AffineExpr variable = member.getReductionLoops().front();
  // Even one piece gets a loop, or a kernel would take it and the next
  // together.
  auto build = [&](AffineExpr bound) {
    return space.buildValue(rewriter, location, bound);
  };
  Value start = build(space.constant(0)), end = build(count);
  auto loop = scf::ForOp::create(
      rewriter, location, start, end, build(space.constant(1)),
      llvm::map_to_vector(inits, [](auto &init) { return init.tensor; }));
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointToStart(loop.getBody());
  for (auto [init, sum] : llvm::zip(inits, loop.getRegionIterArgs()))
    init.tensor = sum;
  AffineExpr index = space.get(loop.getInductionVar());
  if (space.getRange(space.simplify(space.getCount(variable) - count * step))
          .min >= 0)
    cut(variable, index * step, space.constant(step));
  else
    cutToPiece(variable, space.constant(step), index);
  scf::YieldOp::create(rewriter, location, buildPiece(inits));
  Carried sums = loop.getResults();
  setTiles(member, sums);
  return sums;
}

void BlockBuilder::setTiles(const Member &member, ValueRange values) {
  for (auto [result, value] : llvm::zip(member.op->getResults(), values))
    tiles[result] = value;
}

Carried BlockBuilder::finish() {
  if (!nest.find(nest.root))
    return {copy(read(nest.results[0]), destinations[0].second).tensor};
  return llvm::map_to_vector(nest.root->getResults(),
                             [&](Value result) { return tiles.at(result); });
}

} // namespace tenon::cpu
