#ifndef TENON_BENCHMARKS_HARNESS_ENGINE_H
#define TENON_BENCHMARKS_HARNESS_ENGINE_H

#include "Workload.h"

#include <memory>
#include <string>

namespace tenon::bench {

/// Runs a workload. Whatever can be done ahead is done by the constructor.
class Engine {
public:
  virtual ~Engine() = default;

  /// The call that is timed.
  virtual void run() = 0;

  /// The largest error of the last call, over the largest expected value.
  virtual double getError(const Array<double> &expected) = 0;

  /// The floating-point operations of one call.
  virtual double getFlops() = 0;

  virtual std::string getVersion() { return ""; }
};

/// An engine that computes the model, which all do but the control.
class ModelEngine : public Engine {
public:
  explicit ModelEngine(const Workload &workload) : workload(workload) {}

  double getError(const Array<double> &expected) override;
  double getFlops() override { return workload.flops; }

protected:
  virtual const float *getResult() { return workload.result.begin(); }

  const Workload &workload;
};

std::unique_ptr<Engine> createFmaPeak(const Workload &, const Entry &);
std::unique_ptr<Engine> createLibrary(const Workload &, const Entry &);
std::unique_ptr<Engine> createOnnxRuntime(const Workload &, const Entry &);
std::unique_ptr<Engine> createOpenBlas(const Workload &, const Entry &);
std::unique_ptr<Engine> createOpenVino(const Workload &, const Entry &);

/// The workload's result in double precision.
Array<double> computeReference(const Workload &workload);

/// A network's result from onnxruntime, op by op with no graph optimization.
Array<double> runReferenceFile(const Workload &workload);

} // namespace tenon::bench

#endif // TENON_BENCHMARKS_HARNESS_ENGINE_H
