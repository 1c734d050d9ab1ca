// The range of each op holds all its results. Most ranges are MLIR's.

#include "tenon/analysis/index/ConstantRanges.h"
#include "tenon/test/analysis/BruteForce.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tenon {

constexpr unsigned width = 4;

namespace {

/// The values that an argument has once it is clamped.
struct Clamp {
  explicit Clamp(Check &check) : isSigned(check.pick(0, 1)) {
    low = check.pick(0, 2) ? check.pick(0, 15) : 0;
    high = check.pick(low, 15);
    if (isSigned) {
      low -= 8;
      high -= 8;
    }
  }

  std::string spell(char name) const {
    return llvm::formatv("%{0}1 = arith.constant {1} : i4\n"
                         "%{0}2 = arith.constant {2} : i4\n"
                         "%{0}3 = arith.max{3}i %{0}0, %{0}1 : i4\n"
                         "%{0} = arith.min{3}i %{0}3, %{0}2 : i4\n",
                         name, low, high, isSigned ? 's' : 'u');
  }

  bool isSigned;
  int64_t low, high;
};

} // namespace

static bool holds(const ConstantIntRanges &range, const APInt &value) {
  return value.sge(range.smin()) && value.sle(range.smax()) &&
         value.uge(range.umin()) && value.ule(range.umax());
}

static constexpr std::array<StringLiteral, 20> binaryOps = {
    "addi",  "subi",  "muli",  "andi",       "ori",       "xori",     "shli",
    "shrsi", "shrui", "minsi", "maxsi",      "minui",     "maxui",    "divsi",
    "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui"};

/// The ops after the binary ones, and what they give.
static constexpr StringLiteral otherOps = R"(
  %narrow = arith.trunci %a : i4 to i2
  %signed = arith.extsi %a : i4 to i8
  %unsigned = arith.extui %a : i4 to i8
  %less = arith.cmpi slt, %a, %b : i4
  %below = arith.cmpi ult, %a, %b : i4
  %equal = arith.cmpi eq, %a, %b : i4
  %picked = arith.select %below, %a, %b : i4
)";

static SmallVector<std::optional<APInt>> evaluateAll(const APInt &a,
                                                     const APInt &b) {
  SmallVector<std::optional<APInt>> results;
  for (StringRef name : binaryOps)
    results.push_back(evaluateArith(name, a, b));
  results.append({a.trunc(2), a.sext(8), a.zext(8), APInt(1, a.slt(b)),
                  APInt(1, a.ult(b)), APInt(1, a == b), a.ult(b) ? a : b});
  return results;
}

void checkConstantRanges(Check &check) {
  for (int number = 0; number < 3000; ++number) {
    Clamp first(check), second(check);
    std::string clamps = first.spell('a') + second.spell('b');
    std::string text = "func.func @f(%a0: i4, %b0: i4) {\n" + clamps;
    for (StringRef name : binaryOps)
      text += llvm::formatv("%{0} = arith.{0} %a, %b : i4\n", name);
    OwningOpRef<ModuleOp> module =
        check.parse((text + otherOps + "return }").str());
    Block &body = module->getBody()->front().getRegion(0).front();
    SmallVector<std::pair<Operation *, ConstantIntRanges>> ranges;
    for (Operation &op : llvm::drop_begin(body.without_terminator(), 8))
      ranges.emplace_back(&op, inferRange(op.getResult(0)));

    for (int64_t a = first.low; a <= first.high; ++a)
      for (int64_t b = second.low; b <= second.high; ++b)
        for (auto [range, result] :
             llvm::zip_equal(ranges, evaluateAll(APInt(width, a & 15),
                                                 APInt(width, b & 15))))
          check.expect(!result || holds(range.second, *result),
                       range.first->getName().getStringRef() + " of " +
                           Twine(a) + " and " + Twine(b) +
                           " leaves its range, after\n" + clamps);
  }
}

} // namespace tenon
