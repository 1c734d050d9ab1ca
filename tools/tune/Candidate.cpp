#include "tenon/tools/tune/Candidate.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/reference/Reference.h"
#include "tenon/tools/run/Activity.h"
#include "tenon/tools/run/Call.h"
#include "tenon/tools/run/NarrowIntegers.h"
#include "tenon/transform_ops/cpu/narrow/DotInstructions.h"
#include "tenon/transform_ops/utils/Choices.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/raw_sha1_ostream.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {

using Reply = Worker::Reply;

/// Long enough to warm the caches again after a rival's turn.
constexpr double turnSeconds = 0.01;

// Both ends are the same program, so values travel as their bytes.
template <typename T>
static void append(std::string &message, const T &value) {
  message.append(reinterpret_cast<const char *>(&value), sizeof value);
}

template <typename T>
static T take(StringRef &message) {
  T value;
  std::memcpy(&value, message.data(), sizeof value);
  message = message.drop_front(sizeof value);
  return value;
}

static std::string encode(ArrayRef<Array> arrays) {
  std::string message;
  for (const Array &array : arrays) {
    append(message, array.getType().element);
    append(message, array.getType().shape.size());
    for (int64_t size : array.getType().shape)
      append(message, size);
    message.append(array.getBytes().begin(), array.getBytes().end());
  }
  return message;
}

static std::vector<Array> decode(StringRef message) {
  std::vector<Array> arrays;
  while (!message.empty()) {
    ArrayType type{take<ElementType>(message), Shape(take<size_t>(message))};
    for (int64_t &size : type.shape)
      size = take<int64_t>(message);
    MutableArrayRef<char> bytes = arrays.emplace_back(type).getBytes();
    llvm::copy(message.take_front(bytes.size()), bytes.begin());
    message = message.drop_front(bytes.size());
  }
  return arrays;
}

Error runReference(const Workshop &workshop, Subject &subject) {
  auto worker = Worker::start([&](Worker::Yield yield) -> Error {
    ModuleOp model = *subject.model;
    extendNarrowIntegers(model, workshop.target.getProcessor().triple);
    if (Error error = lowerReference(model, [&](StringRef name) {
          return workshop.compiler.applyStrategy(name, model);
        }))
      return error;
    auto function = CompiledFunction::compile(model, subject.prototype,
                                              workshop.target, workshop.runtime,
                                              CompiledFunction::Reference);
    auto call = function ? Call::prepare(*function, subject.inputs)
                         : function.takeError();
    if (!call)
      return call.takeError();
    Activity activity("running the untransformed @" + subject.prototype.name);
    yield(encode((*call)->run()));
    return Error::success();
  });
  if (!worker)
    return worker.takeError();
  double start = readClock();
  Reply reply = (*worker)->resume(forever);
  if (reply.status != Reply::Yielded)
    return makeError("the reference that candidates are checked against: {0}",
                     reply.text);
  subject.expected = decode(reply.text);
  subject.patience = getPatience(readClock() - start);
  return Error::success();
}

static Expected<std::string> digest(ModuleOp model) {
  model.walk([](Operation *op) { op->removeDiscardableAttr(choicesAttrName); });
  llvm::raw_sha1_ostream os;
  if (failed(writeBytecodeToFile(model, os)))
    return makeError("cannot write the model as bytecode");
  return llvm::toHex(os.sha1());
}

/// Idle threads of OpenMP spin, and would slow the next candidate down.
static void putThreadsToSleep() {
  constexpr int softly = 1;
  reinterpret_cast<int (*)(int)>(
      llvm::sys::DynamicLibrary::SearchForAddressOfSymbol(
          "omp_pause_resource_all"))(softly);
}

static Error serveCalls(const CompiledFunction &function,
                        ArrayRef<Array> inputs, Worker::Yield yield) {
  Activity activity("running @" + function.prototype.name);
  std::unique_ptr<Call> call;
  if (Error error = Call::prepare(function, inputs).moveInto(call))
    return error;
  bool changesInputs =
      llvm::any_of(function.prototype.arguments,
                   [](const Port &port) { return port.kind == Port::MemRef; });
  for (std::string message = encode(call->run());;) {
    putThreadsToSleep();
    yield(message);
    // A candidate that has run more often must not have other numbers.
    if (changesInputs)
      if (Error error = Call::prepare(function, inputs).moveInto(call))
        return error;
    double fastest = forever;
    for (double end = readClock() + turnSeconds;
         fastest == forever || readClock() < end;)
      fastest = std::min(fastest, call->time());
    message = std::string();
    append(message, std::max(fastest, 1e-9));
  }
}

Expected<std::shared_ptr<Candidate>> Candidate::start(const Workshop &workshop,
                                                      const Subject &subject,
                                                      Transform transform) {
  auto body = [&](Worker::Yield yield) -> Error {
    ModuleOp model = *subject.model;
    const Processor &processor = workshop.target.getProcessor();
    extendNarrowIntegers(model, processor.triple);
    if (Error error = transform(model))
      return error;
    Expected<std::string> identity = digest(model);
    if (!identity)
      return identity.takeError();
    yield(*identity);

    extendNarrowIntegers(model, processor.triple);
    cpu::emulateMissingDots(model, processor);
    if (Error error =
            workshop.compiler.applyStrategy("tenon_lower_to_llvm", model))
      return error;
    auto function = CompiledFunction::compile(model, subject.prototype,
                                              workshop.target, workshop.runtime,
                                              CompiledFunction::Optimized);
    if (!function)
      return function.takeError();
    yield("");
    return serveCalls(*function, subject.inputs, yield);
  };
  auto candidate = std::make_shared<Candidate>();
  if (Error error = Worker::start(body).moveInto(candidate->worker))
    return error;
  return candidate;
}

Reply Candidate::step(double patience, const Deadline *deadline,
                      double &seconds) {
  double start = readClock();
  Reply reply = worker->resume(patience, deadline);
  seconds += readClock() - start;
  return reply;
}

Reply Candidate::transform(double patience, const Deadline *deadline) {
  return step(patience, deadline, buildSeconds);
}

Reply Candidate::compile(double patience, const Deadline *deadline) {
  return step(patience, deadline, buildSeconds);
}

Reply Candidate::run(double patience, const Deadline *deadline,
                     std::vector<Array> &outputs) {
  Reply reply = step(patience, deadline, firstRunSeconds);
  if (reply.status == Reply::Yielded)
    outputs = decode(std::exchange(reply.text, ""));
  return reply;
}

std::optional<double> Candidate::takeTurn(const Deadline *deadline) {
  if (!worker)
    return std::nullopt;
  lastReply = worker->resume(getPatience(firstRunSeconds), deadline);
  if (StringRef message = lastReply.text; lastReply.status == Reply::Yielded)
    return take<double>(message);
  worker.reset();
  return std::nullopt;
}

} // namespace tenon::tools
