#include "Engine.h"

#include <algorithm>
#include <onnxruntime_cxx_api.h>

namespace tenon::bench {
namespace {

Ort::Session openSession(const Entry &entry, int threads) {
  static Ort::Env environment(ORT_LOGGING_LEVEL_ERROR);
  environment.DisableTelemetryEvents();
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(threads);
  options.SetGraphOptimizationLevel(entry.form == "reference" ? ORT_DISABLE_ALL
                                                              : ORT_ENABLE_ALL);
  options.AddConfigEntry("session.intra_op.allow_spinning", "1");
  // Activations stay in f32 when weights have four bits.
  options.AddConfigEntry("session.qdq_matmulnbits_accuracy_level", "1");
  // Expanding compressed weights once is the faster way for many rows.
  if (entry.form == "expanded")
    options.AddConfigEntry("session.disable_quant_qdq", "1");
  // A product that has been fused with its bias no longer runs in integers.
  if (entry.form == "integer")
    options.AddConfigEntry("optimization.disable_specified_optimizers",
                           "MatMulAddFusion");
  return Ort::Session(environment, entry.path.c_str(), options);
}

template <typename T>
Ort::Value view(const Array<T> &array) {
  return Ort::Value::CreateTensor(
      Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault),
      array.begin(), array.size(), array.shape.data(), array.shape.size());
}

class OnnxRuntime : public ModelEngine {
public:
  OnnxRuntime(const Workload &workload, const Entry &entry)
      : ModelEngine(workload), session(openSession(entry, workload.threads())),
        binding(session) {
    std::vector<std::string> names = session.GetInputNames();
    auto name = names.begin();
    for (const Array<int64_t> &indices : workload.indices)
      binding.BindInput((name++)->c_str(), view(indices));
    for (const Array<float> &argument : workload.arguments)
      binding.BindInput((name++)->c_str(), view(argument));
    binding.BindOutput(session.GetOutputNames().front().c_str(),
                       view(workload.result));
  }

  void run() override { session.Run(options, binding); }
  std::string getVersion() override { return Ort::GetVersionString(); }

private:
  Ort::Session session;
  Ort::IoBinding binding;
  Ort::RunOptions options;
};

} // namespace

std::unique_ptr<Engine> createOnnxRuntime(const Workload &workload,
                                          const Entry &entry) {
  return std::make_unique<OnnxRuntime>(workload, entry);
}

Array<double> runReferenceFile(const Workload &workload) {
  OnnxRuntime(workload, {"", "onnxruntime", "reference", workload.reference})
      .run();
  Array<double> expected(workload.result.shape);
  std::copy(workload.result.begin(), workload.result.end(), expected.begin());
  return expected;
}

} // namespace tenon::bench
