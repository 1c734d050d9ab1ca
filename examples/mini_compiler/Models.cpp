// All that a host writes to have Tenon rewrite ops of its dialect.

#include "examples/mini_compiler/Mini.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/OutlineHostInterface.h"
#include "tenon/interfaces/PinnableTypeInterface.h"

using namespace mlir;

namespace mini {
namespace {

struct IfModel : tenon::ConditionalOpInterface::ExternalModel<IfModel, IfOp> {
  Value buildArmCondition(Operation *op, OpBuilder &, unsigned) const {
    return cast<IfOp>(op).getCondition();
  }
};

struct ForRanges
    : tenon::CountedLoopOpInterface::ExternalModel<ForRanges, ForOp> {
  SmallVector<tenon::CountedRange, 1> getRanges(Operation *op) const {
    auto loop = cast<ForOp>(op);
    return {{loop.getFrom(), loop.getTo(), OpFoldResult(loop.getStepAttr())}};
  }
};

struct ForModel : tenon::ForLoopOpInterface::ExternalModel<ForModel, ForOp> {
  Operation *createEmptyLoop(Operation *op, OpBuilder &builder,
                             const tenon::CountedRange &range,
                             ValueRange inits) const {
    auto loop =
        ForOp::create(builder, op->getLoc(), inits.getTypes(),
                      range.lower.getValue(), range.upper.getValue(),
                      *getConstantIntValue(range.step.getValue()), inits);
    Block &body = loop.getBody().emplaceBlock();
    body.addArgument(builder.getIndexType(), op->getLoc());
    for (Value init : inits)
      body.addArgument(init.getType(), init.getLoc());
    return loop;
  }

  void createYield(Operation *op, OpBuilder &builder, ValueRange values) const {
    NextOp::create(builder, op->getLoc(), values);
  }

  void setBounds(Operation *op, const tenon::AppliedMap &lower,
                 const tenon::AppliedMap &upper) const {
    cast<ForOp>(op).getFromMutable().assign(lower.getValue());
    cast<ForOp>(op).getToMutable().assign(upper.getValue());
  }
};

struct FuncModel
    : tenon::OutlineHostOpInterface::ExternalModel<FuncModel, FuncOp> {
  FunctionOpInterface createFunction(Operation *, OpBuilder &builder,
                                     Location location, StringAttr name,
                                     TypeRange arguments,
                                     TypeRange results) const {
    return FuncOp::create(builder, location, name.getValue(),
                          builder.getFunctionType(arguments, results),
                          builder.getStringAttr("private"), ArrayAttr(),
                          ArrayAttr());
  }

  void createReturn(Operation *, OpBuilder &builder, Location location,
                    ValueRange values) const {
    ReturnOp::create(builder, location, values);
  }

  Operation *createCall(Operation *op, OpBuilder &builder, Location location,
                        ValueRange arguments, unsigned,
                        SmallVectorImpl<Value> &results) const {
    auto callee = cast<FuncOp>(op);
    auto call = CallOp::create(builder, location, callee.getResultTypes(),
                               callee.getSymName(), arguments, ArrayAttr(),
                               ArrayAttr());
    llvm::append_range(results, call.getResults());
    return call;
  }
};

struct DeviceModel
    : tenon::PinnableTypeInterface::ExternalModel<DeviceModel, DeviceType> {
  tenon::Verdict<Attribute> convertEntry(Type, Attribute entry) const {
    if (!isa<StringAttr>(entry))
      return tenon::refuse("is not the name of a device");
    return entry;
  }

  Value createConstant(Type type, OpBuilder &builder, Location location,
                       Attribute name) const {
    return DeviceOp::create(builder, location, type, cast<StringAttr>(name));
  }

  Value createIdentityTest(Type type, OpBuilder &builder, Location location,
                           Value value, Attribute name) const {
    return SameDeviceOp::create(builder, location, builder.getI1Type(), value,
                                createConstant(type, builder, location, name));
  }
};

} // namespace

void registerTenonModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, MiniDialect *) {
    IfOp::attachInterface<IfModel>(*context);
    ForOp::attachInterface<ForRanges, ForModel>(*context);
    FuncOp::attachInterface<FuncModel>(*context);
    DeviceType::attachInterface<DeviceModel>(*context);
  });
}

} // namespace mini
