#include "tenon/transform_ops/loops/fusion/ProducerSlice.h"

#include "tenon/analysis/index/IndexInterval.h"
#include "tenon/transform_ops/loops/common/FormEmitter.h"

#include <cmath>

using namespace mlir;

namespace tenon {

using Cut = Slice::Cut;
using Number = LinearForm::Number;

/// Loops deeper than this in either nest stay as they are.
constexpr size_t maxDepth = 8;

SmallVector<CountedLoop> findHosts(const LoopPair &pair) {
  Operation *consumer = pair.consumer.loop, *guide = consumer;
  const auto *flow = llvm::find_if(
      pair.links, [](const LoopPair::Link &link) { return link.isFlow(); });
  if (flow != pair.links.end())
    guide = flow->sink.op;
  else if (!pair.consumer.accesses.empty())
    guide = pair.consumer.accesses.back().op;

  SmallVector<CountedLoop> hosts{pair.consumer.loop};
  while (hosts.size() < maxDepth) {
    Operation *inner = hosts.back().getBody()->findAncestorOpInBlock(*guide);
    if (!inner || !CountedLoop::is(inner))
      break;
    hosts.emplace_back(inner);
  }
  return hosts;
}

/// The producer's loops that can be cut: all else around them may run again.
static SmallVector<CountedLoop> findBand(CountedLoop producer) {
  SmallVector<CountedLoop> band{producer};
  while (band.size() < maxDepth && !producer->getNumResults()) {
    Operation *inner = nullptr;
    for (Operation &op : *band.back().getBody()) {
      if (!inner && CountedLoop::is(&op) && !op.getNumResults())
        inner = &op;
      else if (op.getNumRegions() ||
               (!isMemoryEffectFree(&op) &&
                (!Subscripts::of(&op) || Subscripts::of(&op)->writes)))
        return band;
    }
    if (!inner)
      break;
    band.emplace_back(inner);
  }
  return band;
}

namespace {

class Proposer {
public:
  Proposer(const LoopPair &pair, ArrayRef<CountedLoop> hosts);

  std::optional<Slice> partition(bool followsSubscripts);
  std::optional<Slice> recompute();

private:
  std::optional<InductionRange> getRange(CountedLoop loop);
  bool substitute(InductionRange &range, ArrayRef<Cut> cuts);
  std::optional<Cut> divide(CountedLoop loop, CountedLoop host, bool isReversed,
                            ArrayRef<Cut> earlier);
  std::optional<Cut> cover(CountedLoop loop);
  void clamp(Cut &cut);
  double getSlope(const LinearForm &form, CountedLoop host);
  double estimateRuns(const Slice &slice);
  std::optional<Slice> finish(Slice slice);

  const LoopPair &pair;
  ArrayRef<CountedLoop> hosts;
  IndexAlgebra &algebra;
  SmallVector<CountedLoop> band;
  /// What the producer writes, and what the consumer accesses of that buffer.
  SmallVector<std::pair<AccessedElements, AccessedElements>, 1> flows;
};

} // namespace

Proposer::Proposer(const LoopPair &pair, ArrayRef<CountedLoop> hosts)
    : pair(pair), hosts(hosts), algebra(pair.analysis.getAlgebra()),
      band(findBand(pair.producer.loop)) {
  for (const LoopPair::Link &link : pair.links) {
    if (!link.isFlow())
      continue;
    const AccessedElements &written = pair.analysis.getElements(link.source);
    const AccessedElements &read = pair.analysis.getElements(link.sink);
    if (isSameMemref(written.base, read.base))
      flows.emplace_back(written, read);
  }
}

std::optional<InductionRange> Proposer::getRange(CountedLoop loop) {
  std::optional<InductionRange> range = algebra.getRange(loop.getIndex());
  return range && !range->upper.empty() ? range : std::nullopt;
}

/// Whether new bounds for `loop` can be computed as signed indices.
static bool isPlain(CountedLoop loop, const InductionRange &range) {
  return loop.getIndex().getType().isIndex() && !loop.isUnsigned() &&
         range.step;
}

/// Puts bounds of the producer in the consumer's terms, if they can be.
bool Proposer::substitute(InductionRange &range, ArrayRef<Cut> cuts) {
  for (LinearForm &bound : llvm::concat<LinearForm>(range.lower, range.upper)) {
    for (const Cut &cut : cuts)
      if (Value index = cut.loop.getIndex(); cut.isPoint())
        bound.add(cut.first - algebra.of(index),
                  getFactor(bound, index, algebra));
    if (algebra.dependsOn(bound, [&](Value value) {
          return isDefinedInside(value, pair.producer.loop);
        }))
      return false;
  }
  return true;
}

/// Deals the iterations of `loop` out evenly to those of `host`.
std::optional<Cut> Proposer::divide(CountedLoop loop, CountedLoop host,
                                    bool isReversed, ArrayRef<Cut> earlier) {
  std::optional<InductionRange> own = getRange(loop), other = getRange(host);
  if (!own || !other)
    return std::nullopt;
  if (own->lower != other->lower || own->upper != other->upper)
    adoptTwins(*own, *other, algebra);
  if (!substitute(*own, earlier))
    return std::nullopt;
  LinearForm index = algebra.of(host.getIndex());
  bool haveOneStep = own->step || other->step
                         ? own->step == other->step
                         : algebra.of(loop.getRange().step) ==
                               algebra.of(host.getRange().step);
  if (!isReversed && haveOneStep && own->lower == other->lower &&
      own->upper == other->upper &&
      loop.getIndex().getType() == host.getIndex().getType())
    return Cut{loop, index, index};
  if (!isPlain(loop, *own) || !isPlain(host, *other) ||
      own->lower.size() + own->upper.size() > 2 ||
      other->lower.size() + other->upper.size() > 2)
    return std::nullopt;

  int64_t step = *own->step, hostStep = *other->step;
  LinearForm span = own->upper[0] - own->lower[0];
  LinearForm hostSpan = other->upper[0] - other->lower[0];
  Number trips = ceilDiv(span.constant, Number(step));
  Number hostTrips = ceilDiv(hostSpan.constant, Number(hostStep));
  Number share(1);
  bool isRagged = false;
  if (span.isConstant() && hostSpan.isConstant() && trips > 0 &&
      hostTrips > 0 && trips % hostTrips == 0) {
    share = trips / hostTrips;
  } else if (span == hostSpan && hostStep % step == 0) {
    share = Number(hostStep / step);
    isRagged = share > 1;
  } else if (span * hostStep != hostSpan * step) {
    return std::nullopt;
  }
  // Loops that pass no data gain nothing from being cut into pieces.
  if ((share > 1 && flows.empty()) ||
      (isReversed && (isRagged || (step > 1 && !span.isConstant()))))
    return std::nullopt;

  LinearForm offset = index - other->lower[0];
  if (share * step != hostStep)
    offset = algebra.floorDiv(offset, hostStep) * (share * step);
  LinearForm reach = (share - 1) * step;
  LinearForm first = own->lower[0] + offset;
  if (isReversed)
    first = own->lower[0] - offset - reach +
            (step > 1 ? LinearForm((trips - 1) * step) : span - 1);
  Cut cut{loop, first, first + reach};
  if (isRagged)
    cut.upper = own->upper;
  return cut;
}

std::optional<Slice> Proposer::partition(bool followsSubscripts) {
  Slice slice;
  slice.keepsOrder = true;
  SmallVector<CountedLoop> left = band;
  for (CountedLoop host : hosts) {
    if (left.empty())
      return std::nullopt;
    // The partner is the loop that indexes the same dimension as the host.
    auto findPartner = [&]() -> std::pair<CountedLoop *, bool> {
      for (const auto &[written, read] : flows)
        for (auto [a, b] : llvm::zip(written.subscripts, read.subscripts))
          for (CountedLoop &loop : left)
            if (Number sign = getFactor(a, loop.getIndex(), algebra) *
                              getFactor(b, host.getIndex(), algebra);
                sign != 0)
              return {&loop, sign < 0};
      return {left.begin(), false};
    };
    auto [loop, isReversed] =
        followsSubscripts ? findPartner() : std::pair(left.begin(), false);
    std::optional<Cut> cut = divide(*loop, host, isReversed, slice.cuts);
    if (!cut)
      return std::nullopt;
    slice.keepsOrder &= loop == left.begin() && !isReversed &&
                        (slice.cuts.empty() || slice.cuts.back().isPoint());
    slice.cuts.push_back(std::move(*cut));
    left.erase(loop);
  }
  llvm::sort(slice.cuts, [](const Cut &a, const Cut &b) {
    return a.loop->isProperAncestor(b.loop);
  });
  return finish(std::move(slice));
}

/// The iterations of `loop` that write what one iteration of the hosts reads.
std::optional<Cut> Proposer::cover(CountedLoop loop) {
  std::optional<InductionRange> range = getRange(loop);
  if (!range || !isPlain(loop, *range))
    return std::nullopt;
  auto isInProducer = [&](Value value) {
    return isDefinedInside(value, pair.producer.loop);
  };
  int64_t step = *range->step;
  LinearForm start = step > 1 ? range->lower[0] : 0;
  if ((step > 1 && range->lower.size() > 1) ||
      algebra.dependsOn(start, isInProducer))
    return std::nullopt;

  // Bounds `scale` times the induction variable.
  std::optional<IndexInterval> scaled;
  Number scale(0);
  for (const auto &[written, read] : flows) {
    const auto *subscript = llvm::find_if(written.subscripts, [&](auto &form) {
      return getFactor(form, loop.getIndex(), algebra) != 0;
    });
    if (subscript == written.subscripts.end())
      return std::nullopt;
    Number factor = getFactor(*subscript, loop.getIndex(), algebra);
    std::optional<IndexInterval> rest =
        getInterval(*subscript - algebra.of(loop.getIndex()) * factor,
                    written.limits, algebra, isInProducer);
    std::optional<IndexInterval> needed =
        getInterval(read.subscripts[subscript - written.subscripts.begin()],
                    read.limits, algebra, [&](Value value) {
                      return variesInIteration(value, hosts.back());
                    });
    if (!rest || !needed)
      return std::nullopt;
    IndexInterval part{needed->low - rest->high, needed->high - rest->low};
    if (factor < 0)
      part = {part.high * -1, part.low * -1};
    if (scaled && (scale != abs(factor) || !scaled->join(part)))
      return std::nullopt;
    if (!scaled)
      scaled = part;
    scale = abs(factor);
  }
  if (!scaled || !(scaled->high - scaled->low).isConstant() ||
      !algebra.dependsOn(scaled->low, [&](Value value) {
        return isDefinedInside(value, pair.consumer.loop);
      }))
    return std::nullopt;

  LinearForm period = scale * step;
  auto roundDown = [&](const LinearForm &bound) {
    return start + algebra.floorDiv(bound - start * scale, period) * step;
  };
  Cut cut{loop, roundDown(scaled->low + period - 1), roundDown(scaled->high)};
  clamp(cut);
  return cut;
}

void Proposer::clamp(Cut &cut) {
  Scenario scenario(algebra);
  Scenario::Execution now = scenario.addExecution(pair.consumer.loop);
  for (const CountedLoop &host : hosts) {
    scenario.at(now, host.getIndex());
    // A bound that the host's counter never comes near does not wrap either.
    InductionRange own = *getRange(host);
    if (own.upper.size() == 1 && own.step)
      scenario.requireNonNegative(
          LinearForm(algebra.getInterval(algebra.of(host.getIndex())).high) +
          *own.step - scenario.at(now, own.upper.front()));
  }
  InductionRange range = *getRange(cut.loop);
  for (const LinearForm &lower : range.lower)
    if (scenario.allowsNegative(scenario.at(now, cut.first - lower)))
      cut.lower.push_back(lower);
  for (const LinearForm &upper : range.upper)
    if (scenario.allowsNegative(scenario.at(now, upper - 1 - cut.last)))
      cut.upper.push_back(upper);
}

static double toDouble(const Number &number) {
  std::optional<int64_t> value = LinearForm(number).getConstant();
  return value ? static_cast<double>(*value) : INFINITY;
}

/// How much `form` grows, on average, with the induction variable of `host`.
double Proposer::getSlope(const LinearForm &form, CountedLoop host) {
  double slope = 0;
  for (const auto &[unknown, factor] : form.terms) {
    const Atom &atom = algebra.getAtom(unknown);
    double inner = 0;
    if (atom.kind == Atom::Kind::Quotient)
      inner = getSlope(atom.lhs, host) / toDouble(atom.rhs.constant);
    else if (atom.value == host.getIndex())
      inner = 1;
    else if (atom.value && isDefinedInside(atom.value, host))
      if (std::optional<InductionRange> range = algebra.getRange(atom.value))
        inner = getSlope(range->lower[0], host);
    slope += inner * toDouble(factor);
  }
  return slope;
}

double Proposer::estimateRuns(const Slice &slice) {
  Scenario scenario(algebra);
  Scenario::Execution shared = scenario.addExecution(pair.producer.loop);
  Scenario::Execution a = scenario.addExecution(pair.consumer.loop);
  Scenario::Execution b = scenario.addExecution(pair.consumer.loop);
  for (Scenario::Execution host : {a, b})
    slice.requireMember(scenario, shared,
                        slice.cuts.back().loop.getBody()->getTerminator(),
                        host);
  SmallVector<ConstraintSystem, 0> cases;
  addEarlierCases(scenario, a, b, slice.getHostIndices(), cases);
  scenario.requireAny(std::move(cases));
  if (!scenario.isPossible())
    return 1;

  auto countTrips = [&](CountedLoop host) -> double {
    std::optional<uint64_t> trips = inferTripCount(host, algebra).max;
    return trips ? std::max(1.0, static_cast<double>(*trips)) : INFINITY;
  };
  // A host repeats a slice as often as it takes to move by the slice's width.
  double runs = 1;
  SmallVector<CountedLoop> idle(hosts);
  for (const Cut &cut : slice.cuts) {
    auto getStep = [&](CountedLoop loop) {
      return static_cast<double>(getRange(loop)->step.value_or(1));
    };
    SmallVector<std::pair<double, double>> moves;
    llvm::erase_if(idle, [&](CountedLoop host) {
      double stride = std::abs(getSlope(cut.first, host)) * getStep(host);
      if (stride > 0)
        moves.emplace_back(stride, countTrips(host));
      return stride > 0;
    });
    llvm::sort(moves);
    LinearForm reach = cut.last - cut.first;
    double width = getStep(cut.loop) + toDouble(reach.constant) +
                   (reach.isConstant() ? 0 : getStep(cut.loop));
    for (auto [stride, trips] : moves) {
      runs *= std::clamp(width / stride, 1.0, trips);
      width += stride * (trips - 1);
    }
  }
  for (const CountedLoop &host : idle)
    runs *= countTrips(host);
  return runs;
}

std::optional<Slice> Proposer::recompute() {
  Slice slice;
  slice.isPartition = false;
  if (!llvm::all_of(
          hosts, [&](CountedLoop host) { return getRange(host).has_value(); }))
    return std::nullopt;
  for (const CountedLoop &loop : band)
    if (std::optional<Cut> cut = cover(loop))
      slice.cuts.push_back(std::move(*cut));
  std::optional<Slice> finished = finish(std::move(slice));
  if (finished)
    finished->runs = estimateRuns(*finished);
  return finished;
}

std::optional<Slice> Proposer::finish(Slice slice) {
  slice.hosts.assign(hosts.begin(), hosts.end());
  for (Cut &cut : slice.cuts) {
    auto canEmitAll = [&](bool isAffine) {
      auto isEmittable = [&](const LinearForm &form) {
        return canEmit(form, algebra, isAffine);
      };
      return isEmittable(cut.first) && isEmittable(cut.last) &&
             llvm::all_of(llvm::concat<LinearForm>(cut.lower, cut.upper),
                          isEmittable);
    };
    cut.isAffine = cut.loop.isAffine() && canEmitAll(/*isAffine=*/true);
    // Inside an `scf.for` the slice cannot stay affine, so it is lowered.
    bool mayLower = !cut.loop.isAffine() || !pair.consumer.loop.isAffine();
    if (!cut.isAffine && !(mayLower && canEmitAll(/*isAffine=*/false)))
      return std::nullopt;
  }
  return slice.cuts.empty() ? std::nullopt : std::optional(std::move(slice));
}

std::optional<Slice> findSlice(const LoopPair &pair,
                               ArrayRef<CountedLoop> hosts,
                               function_ref<bool(const Slice &)> isAcceptable) {
  Proposer proposer(pair, hosts);
  std::optional<Slice> slice = proposer.partition(/*followsSubscripts=*/true);
  if (slice && isAcceptable(*slice))
    return slice;
  if (!slice || !slice->keepsOrder)
    if (slice = proposer.partition(/*followsSubscripts=*/false);
        slice && isAcceptable(*slice))
      return slice;
  slice = proposer.recompute();
  return slice && isAcceptable(*slice) ? slice : std::nullopt;
}

} // namespace tenon
