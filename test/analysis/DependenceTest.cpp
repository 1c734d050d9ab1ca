// The dependence analysis is exact on small affine nests.

#include "tenon/analysis/dependence/Dependence.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/test/analysis/BruteForce.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tenon {

/// Neither loop drops out of a subscript, or its bounds would not be looked at.
static int64_t pickFactor(Check &check) {
  return check.pick(1, 4) * check.pickFrom<int64_t>({1, 1, -1});
}

namespace {

/// `a * i + b * j + c`, or a quotient or a remainder of that.
struct Subscript {
  explicit Subscript(Check &check)
      : a(pickFactor(check)), b(pickFactor(check)), c(check.pick(64, 70)),
        divisor(check.pickFrom<int64_t>({5, 7})),
        op(check.pickFrom<StringRef>({"+", "+", "mod", "floordiv"})) {}

  std::string spell() const {
    return llvm::formatv("(%i * {0} + %j * {1} + {2}) {3} {4}", a, b, c, op,
                         divisor);
  }

  int64_t at(int64_t i, int64_t j) const {
    int64_t sum = a * i + b * j + c;
    if (op == "+")
      return sum + divisor;
    return op == "mod" ? sum % divisor : sum / divisor;
  }

  int64_t a, b, c, divisor;
  StringRef op;
};

/// Two loops around a load and then a store. The inner one may start at the
/// outer one's index.
struct Nest {
  explicit Nest(Check &check)
      : rows(check.pick(0, 7)), columns(check.pick(0, 7)),
        rowStep(check.pick(1, 3)), columnStep(check.pick(1, 2)),
        slope(check.pick(0, 1)), load(check), store(check) {}

  std::string spell() const {
    return llvm::formatv(R"(func.func @f(%m: memref<?xi32>) {{
      affine.for %i = 0 to {0} step {1} {{
        affine.for %j = affine_map<(i) -> (i * {2})>(%i) to {3} step {4} {{
          %v = affine.load %m[{5}] : memref<?xi32>
          affine.store %v, %m[{6}] : memref<?xi32>
        }
      }
      return
    })",
                         rows, rowStep, slope, columns, columnStep,
                         load.spell(), store.spell());
  }

  SmallVector<std::pair<int64_t, int64_t>> getIterations() const {
    SmallVector<std::pair<int64_t, int64_t>> iterations;
    for (int64_t i = 0; i < rows; i += rowStep)
      for (int64_t j = i * slope; j < columns; j += columnStep)
        iterations.emplace_back(i, j);
    return iterations;
  }

  int64_t rows, columns, rowStep, columnStep, slope;
  Subscript load, store;
};

} // namespace

void checkDependences(Check &check) {
  constexpr int caseCount = 2000;
  constexpr int64_t width = 3;
  int dependent = 0;
  for (int number = 0; number < caseCount; ++number) {
    Nest nest(check);
    bool isOuterSerial = false, isInnerSerial = false, breaksLanes = false;
    for (auto [i, j] : nest.getIterations())
      for (auto [laterI, laterJ] : nest.getIterations()) {
        if (std::pair(i, j) >= std::pair(laterI, laterJ))
          continue;
        bool flows = nest.store.at(i, j) == nest.load.at(laterI, laterJ);
        bool meets = flows ||
                     nest.load.at(i, j) == nest.store.at(laterI, laterJ) ||
                     nest.store.at(i, j) == nest.store.at(laterI, laterJ);
        (i == laterI ? isInnerSerial : isOuterSerial) |= meets;
        breaksLanes |=
            flows && i == laterI && laterJ - j < width * nest.columnStep;
      }
    dependent += isOuterSerial;

    std::string text = nest.spell();
    OwningOpRef<ModuleOp> module = check.parse(text);
    SmallVector<Operation *> loops;
    module->walk([&](CountedLoopOpInterface loop) { loops.push_back(loop); });
    Operation *inner = loops[0], *outer = loops[1];
    Effects effects;
    DependenceAnalysis analysis(effects);
    auto compare = [&](std::optional<Dependence> found, bool exists,
                       StringRef where) {
      check.expect(found.has_value() == exists,
                   Twine(exists ? "missed" : "invented") + " a dependence " +
                       where + " in\n" + text);
    };
    compare(analysis.findCarried(outer), isOuterSerial, "of the outer loop");
    compare(analysis.findCarried(inner), isInnerSerial, "of the inner loop");
    compare(analysis.findBrokenBy(Lockstep{inner, width}, Turn::Op),
            breaksLanes, "between lanes");
  }
  check.expect(dependent > caseCount / 10 && dependent < caseCount * 9 / 10,
               "the nests are too alike");
}

} // namespace tenon
