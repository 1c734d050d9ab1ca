// Chooses a shift, and the ranges that it leaves. ShiftCommit.cpp builds them.

#include "tenon/transform_ops/loops/fusion/Shift.h"

#include "tenon/analysis/index/IndexInterval.h"

using namespace mlir;

namespace tenon {

using Execution = Scenario::Execution;

/// How far from lining up the loops' starts a shift is looked for.
constexpr int64_t maxShift = int64_t(1) << 20;

namespace {

class ShiftPlanner {
public:
  ShiftPlanner(const LoopPair &pair, Span first, Span second, int64_t step)
      : pair(pair), first(std::move(first)), second(std::move(second)),
        step(step), order(pair.analysis.getAlgebra(), pair.consumer.loop),
        startGap(this->first.lower[0].getDistanceFrom(this->second.lower[0])) {}

  Verdict<Shift> plan(bool guards);

private:
  std::optional<Dependence> findPast(const LoopPair::Link &link,
                                     int64_t distance);
  Verdict<int64_t> findDistance();
  bool haveLittleInCommon(int64_t distance);
  std::optional<Edge> getEndOnGrid(const Span &span) const;
  bool peel(Shift &shift);
  std::optional<Refusal> guard(Shift &shift);

  const LoopPair &pair;
  /// The ranges of the producer and of the consumer.
  Span first, second;
  int64_t step;
  EdgeOrder order;
  std::optional<int64_t> startGap;
};

} // namespace

/// A dependence that a shift by `distance` would break.
std::optional<Dependence> ShiftPlanner::findPast(const LoopPair::Link &link,
                                                 int64_t distance) {
  CountedLoop producer = pair.producer.loop, consumer = pair.consumer.loop;
  return pair.analysis.test(
      {link.source, producer}, {link.sink, consumer},
      [&](Scenario &scenario, Execution source, Execution sink) {
        scenario.requireNonNegative(scenario.at(source, producer.getIndex()) -
                                    scenario.at(sink, consumer.getIndex()) -
                                    distance - 1);
      });
}

bool ShiftPlanner::haveLittleInCommon(int64_t distance) {
  Span common = second + distance;
  common.lower.append(first.lower);
  common.upper.append(first.upper);
  return order.isWithin(common, step);
}

Verdict<int64_t> ShiftPlanner::findDistance() {
  constexpr StringLiteral reason = "the consumer would overtake the producer "
                                   "at any shift that leaves work to share";
  int64_t aligned = startGap.value_or(0);
  int64_t least = std::min<int64_t>(aligned, 0) - maxShift;
  int64_t greatest = std::max<int64_t>(aligned, 0) + maxShift;
  std::optional<Dependence> tightest, overlap;
  for (const LoopPair::Link &link : pair.links) {
    std::optional<Dependence> found = findPast(link, least);
    if (!found)
      continue;
    if (found->cause == Dependence::Cause::Overlap) {
      overlap = overlap.value_or(*found);
      continue;
    }
    if (std::optional<Dependence> always = findPast(link, greatest))
      return always->refuse(reason);
    // Each answer is a proof for its own distance, and so for all greater ones.
    int64_t legal = greatest;
    while (legal - least > 1) {
      int64_t middle = least + (legal - least) / 2;
      (findPast(link, middle) ? least : legal) = middle;
    }
    least = legal;
    tightest = found;
  }

  // The loops' iterations must fall on one grid.
  auto roundUp = [&](int64_t distance) {
    return distance + llvm::mod(aligned - distance, step);
  };
  SmallVector<int64_t, 3> choices{0, aligned};
  if (tightest)
    choices.insert(choices.begin(), least);
  for (int64_t choice : choices) {
    if (choice < least || haveLittleInCommon(roundUp(choice)))
      continue;
    if (overlap)
      return overlap->refuse("the consumer would overtake the producer");
    return roundUp(choice);
  }
  if (tightest)
    return tightest->refuse(reason);
  return refuse("the loops have no two iterations in common")
      .note(pair.producer.loop, "this is the producer");
}

/// The value that the counter of a loop over `span` has after it.
std::optional<Edge> ShiftPlanner::getEndOnGrid(const Span &span) const {
  const Edge &end = span.upper.front();
  if (step == 1)
    return end;
  if (std::optional<int64_t> length = end.getDistanceFrom(span.lower.front()))
    return end + llvm::mod(-*length, step);
  return std::nullopt;
}

/// Fails if it is not known where a tail would start.
bool ShiftPlanner::peel(Shift &shift) {
  for (auto [member, own, other] :
       {std::tuple(&shift.members[0], first, second + shift.distance),
        {&shift.members[1], second, first + -shift.distance}}) {
    Span head = own, tail = own;
    head.upper.append(other.lower);
    member->head = order.simplify(head);
    std::optional<Edge> end = getEndOnGrid(other);
    tail.lower.append({other.lower[0], end.value_or(other.upper[0])});
    member->tail = order.simplify(tail);
    if (member->tail && !end)
      return false;
    Span counted = own + -member->lead;
    shift.span.lower.append(counted.lower);
    shift.span.upper.append(counted.upper);
  }
  order.prune(shift.span.lower, Extreme::Greatest);
  order.prune(shift.span.upper, Extreme::Least);
  return true;
}

std::optional<Refusal> ShiftPlanner::guard(Shift &shift) {
  SmallVector<Span, 2> parts{first + -shift.members[0].lead,
                             second + -shift.members[1].lead};
  // Otherwise the fused loop could idle through any number of iterations.
  if (!startGap || !parts[0].lower[0].fitsType() ||
      !parts[1].lower[0].fitsType())
    return refuse("guards need loops whose starts are a constant apart, and "
                  "are known not to overflow when shifted")
        .note(pair.producer.loop, "this is the producer");
  shift.span = {{parts[1].lower[0], parts[0].lower[0]},
                {parts[1].upper[0], parts[0].upper[0]}};
  shift.end = Extreme::Greatest;
  order.prune(shift.span.lower, Extreme::Least);
  order.prune(shift.span.upper, Extreme::Greatest);
  bool isAffine =
      pair.producer.loop.isAffine() || pair.consumer.loop.isAffine();
  for (auto [member, part] : llvm::zip(shift.members, parts)) {
    if (order.isAtMost(part.lower[0], shift.span.lower[0]))
      part.lower.clear();
    if (shift.span.upper.size() == 1 &&
        order.isAtMost(shift.span.upper[0], part.upper[0]))
      part.upper.clear();
    member.guard = Guard::of(part, shift.span, isAffine);
  }
  return std::nullopt;
}

Verdict<Shift> ShiftPlanner::plan(bool guards) {
  CountedLoop producer = pair.producer.loop;
  if (step > 1 && !startGap)
    return refuse("with a step above 1, the loops' starts must be a constant "
                  "apart")
        .note(producer, "this is the producer");
  Verdict<int64_t> distance = findDistance();
  if (distance.isRefused())
    return distance.takeRefusal();
  if (!llvm::isIntN(producer.getIndexWidth(), std::abs(*distance) + step))
    return refuse("a shift by {0} does not fit the loops' type", *distance)
        .note(producer, "this is the producer");

  Shift shift{*distance,
              {{producer, std::max<int64_t>(*distance, 0)},
               {pair.consumer.loop, std::max<int64_t>(-*distance, 0)}}};
  if (Shift peeled = shift; !guards && peel(peeled))
    return peeled;
  if (std::optional<Refusal> refusal = guard(shift))
    return std::move(*refusal);
  return shift;
}

Verdict<Shift> planShift(const LoopPair &pair, bool guards) {
  IndexAlgebra &algebra = pair.analysis.getAlgebra();
  CountedLoop producer = pair.producer.loop, consumer = pair.consumer.loop;
  Verdict<Span> first = Span::of(producer, algebra);
  Verdict<Span> second = Span::of(consumer, algebra);
  if (first.isRefused() || second.isRefused())
    return (first.isRefused() ? first : second).takeRefusal();
  InductionRange own = *algebra.getRange(producer.getIndex());
  InductionRange other = *algebra.getRange(consumer.getIndex());
  if (own.step != other.step || own.step.value_or(INT64_MAX) > maxShift ||
      producer.getIndex().getType() != consumer.getIndex().getType())
    return refuse("to be shifted, loops need one type and one constant step, "
                  "of at most 2^20")
        .note(producer, "this is the producer");
  adoptTwins(own, other, algebra);
  first->lower[0].forms = own.lower;
  first->upper[0].forms = own.upper;
  return ShiftPlanner(pair, *first, *second, *own.step).plan(guards);
}

} // namespace tenon
