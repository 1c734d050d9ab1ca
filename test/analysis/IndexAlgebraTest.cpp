// Forms, bounds and trip counts agree with 64-bit arithmetic where it wraps.

#include "tenon/analysis/index/Bounds.h"
#include "tenon/analysis/index/TripCount.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/test/analysis/BruteForce.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tenon {

using Number = LinearForm::Number;
using Values = DenseMap<Value, Number>;

static int64_t pickEdge(Check &check) {
  int64_t offset = check.pick(0, 6);
  return check.pickFrom<int64_t>({offset, -offset, INT64_MAX - offset,
                                  INT64_MIN + offset, INT64_MAX / 3 + offset,
                                  INT64_MIN / 2 - offset});
}

static Number evaluate(const LinearForm &form, IndexAlgebra &algebra,
                       const Values &values) {
  Number sum = form.constant;
  for (const auto &[unknown, factor] : form.terms) {
    const Atom &atom = algebra.getAtom(unknown);
    Number lhs = evaluate(atom.lhs, algebra, values);
    Number rhs = evaluate(atom.rhs, algebra, values);
    if (atom.kind == Atom::Kind::Value)
      sum += factor * values.at(atom.value);
    else if (atom.kind == Atom::Kind::Quotient)
      sum += factor * floorDiv(lhs, rhs);
    else
      sum +=
          factor * (mod(lhs * rhs - INT64_MIN, getWrapModulus()) + INT64_MIN);
  }
  return sum;
}

/// Ops of which each takes an earlier value, and a constant or another value.
static std::string pickOps(Check &check, int count) {
  std::string text;
  for (int next = 2; next < count + 2; ++next) {
    StringRef name = check.pickFrom<StringRef>(
        {"addi", "addi", "subi", "muli", "muli", "shli", "minsi", "maxsi",
         "divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi"});
    bool isRing = name == "addi" || name == "subi" || name == "muli";
    int64_t constant =
        isRing && check.pick(0, 3) == 0 ? pickEdge(check) : check.pick(1, 9);
    text +=
        llvm::formatv("%c{0} = arith.constant {1} : index\n", next, constant);
    std::string other = isRing && check.pick(0, 1)
                            ? "%v" + std::to_string(check.pick(0, next - 1))
                            : "%c" + std::to_string(next);
    text += llvm::formatv("%v{0} = arith.{1} %v{2}, {3} : index\n", next, name,
                          check.pick(std::max(0, next - 2), next - 1), other);
  }
  return text;
}

/// Runs the ops at the start of `body` on arguments near where they wrap.
static Values run(Block &body, Check &check) {
  Values values;
  for (Value argument : body.getArguments())
    values[argument] = Number(pickEdge(check));
  for (Operation &op : body) {
    if (op.getNumResults() == 0)
      break;
    auto read = [&](unsigned position) {
      return APInt(64, int64_t(values.at(op.getOperand(position))),
                   /*isSigned=*/true);
    };
    APInt result =
        op.getNumOperands()
            ? *evaluateArith(op.getName().stripDialect(), read(0), read(1))
            : op.getAttrOfType<IntegerAttr>("value").getValue();
    values[op.getResult(0)] = Number(result.getSExtValue());
  }
  return values;
}

void checkIndexAlgebra(Check &check) {
  int wrapping = 0;
  for (int number = 0; number < 400; ++number) {
    std::string text = "func.func @f(%v0: index, %v1: index) {\n" +
                       pickOps(check, 5) + "return }";
    OwningOpRef<ModuleOp> module = check.parse(text);
    Block &body = module->getBody()->front().getRegion(0).front();
    Value last = body.back().getPrevNode()->getResult(0);
    Bounds bounds;
    LinearForm asked = bounds.of(last);
    std::optional<int64_t> least = bounds.findLeast(asked),
                           greatest = bounds.findGreatest(asked);
    bool isMultiple = bounds.isMultipleOf(asked, 3);

    IndexAlgebra algebra;
    for (int trial = 0; trial < 16; ++trial) {
      Values values = run(body, check);
      for (Operation &op : body.without_terminator()) {
        LinearForm form = algebra.of(Value(op.getResult(0)));
        Number value = values.at(op.getResult(0));
        check.expect(evaluate(form, algebra, values) == value,
                     "a form is wrong in\n" + text);
        check.expect(algebra.getInterval(form).contains({value, value}),
                     "an interval is wrong in\n" + text);
        wrapping += evaluate(algebra.dropWraps(form), algebra, values) != value;
      }
      int64_t value(values.at(last));
      check.expect(least.value_or(value) <= value &&
                       value <= greatest.value_or(value) &&
                       (!isMultiple || value % 3 == 0),
                   "a bound of the last value is wrong in\n" + text);
    }
  }
  check.expect(wrapping > 1000, "too few of the values wrapped");
}

void checkTripCounts(Check &check) {
  int known = 0;
  for (int number = 0; number < 1500; ++number) {
    bool isUnsigned = check.pick(0, 2) == 0;
    int64_t step = check.pick(1, 4);
    std::string text =
        "func.func @f(%v0: index, %v1: index) {\n" + pickOps(check, 2);
    auto pickBound = [&] {
      return check.pickFrom<StringRef>(
          {"%v0", "%v2", "%v3", "%v3", "%c2", "%c3"});
    };
    StringRef lower = pickBound(), upper = pickBound();
    text += llvm::formatv("%step = arith.constant {0} : index\nscf.for {1} %i "
                          "= {2} to {3} step %step ",
                          step, isUnsigned ? "unsigned" : "", lower, upper);
    text += "{}\nreturn }";
    OwningOpRef<ModuleOp> module = check.parse(text);
    Block &body = module->getBody()->front().getRegion(0).front();
    Operation *loop = body.back().getPrevNode();
    TripCount trips = inferTripCount(loop);
    bool isEntered = isSureToIterate(loop);
    known += trips.max > 0u;

    for (int trial = 0; trial < 16; ++trial) {
      Values values = run(body, check);
      int64_t from(values.at(loop->getOperand(0))),
          to(values.at(loop->getOperand(1)));
      bool runs = isUnsigned ? uint64_t(from) < uint64_t(to) : from < to;
      uint64_t count =
          runs ? llvm::divideCeil(uint64_t(to) - from, uint64_t(step)) : 0;
      check.expect(
          trips.exact.value_or(count) == count &&
              count <= trips.max.value_or(count) &&
              (runs ? trips.ifEntered.value_or(count) == count : !isEntered),
          "the trip count is wrong from " + Twine(from) + " to " + Twine(to) +
              " in\n" + text);
    }
  }
  check.expect(known > 100, "too few of the trip counts were known");
}

} // namespace tenon
