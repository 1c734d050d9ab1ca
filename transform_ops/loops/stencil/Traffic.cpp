#include "tenon/transform_ops/loops/stencil/Traffic.h"

#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/analysis/index/IndexInterval.h"
#include "tenon/analysis/memory/OverlapTest.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenon {

constexpr double typicalTrips = 1024;
/// A bound above this comes from a type's width, and says nothing.
constexpr uint64_t maxTellingTrips = uint64_t(1) << 30;
/// This also bounds the length of a fused chain, and so the time to fuse it.
constexpr size_t maxStreams = 256;

double estimateTrips(Operation *loop, IndexAlgebra &algebra) {
  std::optional<uint64_t> trips = inferTripCount(loop, algebra).max;
  return trips && *trips < maxTellingTrips ? static_cast<double>(*trips)
                                           : typicalTrips;
}

bool Stream::runsAlong(const Stream &other) const {
  return access.buffer.getKey() == other.access.buffer.getKey() && dim &&
         dim == other.dim && stride == other.stride;
}

static Stream readStream(const Access &access, CountedLoop loop,
                         const DenseMap<Value, double> &innerTrips,
                         IndexAlgebra &algebra) {
  Stream stream{access, AccessedElements::of(access, algebra).subscripts};
  stream.bytes =
      static_cast<double>(getElementBytes(access.memref).value_or(8));
  for (auto [dim, subscript] : llvm::enumerate(stream.subscripts)) {
    double extent = 1;
    algebra.dependsOn(subscript, [&](Value value) {
      stream.repeats &= value != loop.getIndex() &&
                        (innerTrips.contains(value) || !variesIn(value, loop));
      extent = std::max(extent, innerTrips.lookup(value));
      return false;
    });
    stream.bytes *= extent;
    stream.longDims += extent > maxShortTrips;
    LinearForm factor = getFactor(subscript, loop.getIndex(), algebra);
    if (!stream.dim && factor.getConstant().value_or(0) != 0) {
      stream.dim = dim;
      stream.stride = *factor.getConstant();
    }
  }
  return stream;
}

Verdict<Traffic> Traffic::of(CountedLoop loop, Effects &effects,
                             IndexAlgebra &algebra) {
  SmallVector<Access> accesses;
  DenseMap<Value, double> innerTrips;
  WalkResult walked = loop.getBody()->walk([&](Operation *op) {
    collectOwnAccesses(op, effects, accesses);
    if (CountedLoop::is(op))
      innerTrips[CountedLoop(op).getIndex()] = estimateTrips(op, algebra);
    return accesses.size() > maxStreams ? WalkResult::interrupt()
                                        : WalkResult::advance();
  });
  if (walked.wasInterrupted())
    return refuse("a loop has more than {0} accesses", maxStreams)
        .note(loop, "this is the loop");
  Traffic traffic{{}, estimateTrips(loop, algebra)};
  for (const Access &access : accesses) {
    if (!access.memref || !Subscripts::of(access.op))
      return refuse("a loop has an effect other than loads and stores")
          .note(access.op, "this has the effect");
    if (Subscripts::of(access.op)->vector)
      return refuse("a loop has been vectorized already")
          .note(access.op, "this accesses a vector");
    traffic.streams.push_back(readStream(access, loop, innerTrips, algebra));
  }
  return traffic;
}

double
Traffic::getBytesPerIteration(function_ref<bool(const Stream &)> counts) const {
  llvm::SmallMapVector<const void *, double, 8> byBuffer;
  for (const Stream &stream : streams) {
    if (stream.repeats || (counts && !counts(stream)))
      continue;
    double &bytes = byBuffer[stream.access.buffer.getKey()];
    bytes = std::max(bytes, stream.bytes);
  }
  double sum = 0;
  for (auto [buffer, bytes] : byBuffer)
    sum += bytes;
  return sum;
}

const Stream *Traffic::findMatrixPass() const {
  const Stream *found = llvm::find_if(streams, [](const Stream &stream) {
    return stream.repeats && stream.longDims > 1;
  });
  return found == streams.end() ? nullptr : found;
}

bool isStreaming(CountedLoop loop, const Traffic &traffic, Effects &effects) {
  return !loop->getNumResults() && traffic.trips > maxShortTrips &&
         llvm::all_of(traffic.streams,
                      [](const Stream &stream) {
                        return stream.repeats ||
                               (stream.stride == 1 &&
                                *stream.dim + 1 == stream.subscripts.size());
                      }) &&
         !DependenceAnalysis(effects).findCarried(loop);
}

} // namespace tenon
