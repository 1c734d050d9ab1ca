#include "Engine.h"

#include <stdexcept>

// OpenVINO's package has its C library but no headers.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct OvShape {
  int64_t rank;
  const int64_t *sizes;
};
struct OvVersion {
  const char *build, *description;
};
const char *ov_get_last_err_msg();
int ov_get_openvino_version(OvVersion *);
int ov_core_create(void **core);
int ov_core_compile_model_from_file(void *core, const char *path,
                                    const char *device, size_t keysAndValues,
                                    void **model, ...);
int ov_compiled_model_create_infer_request(void *model, void **request);
int ov_infer_request_get_output_tensor(void *request, void **tensor);
int ov_infer_request_set_output_tensor(void *request, void *tensor);
int ov_infer_request_get_input_tensor_by_index(void *request, size_t index,
                                               void **tensor);
int ov_infer_request_set_input_tensor_by_index(void *request, size_t index,
                                               void *tensor);
int ov_infer_request_infer(void *request);
int ov_tensor_get_element_type(void *tensor, int *type);
int ov_tensor_create_from_host_ptr(int type, OvShape shape, void *data,
                                   void **tensor);
}
// NOLINTEND(readability-identifier-naming)

namespace tenon::bench {
namespace {

void check(int status) {
  if (status != 0)
    throw std::runtime_error(std::string("OpenVINO: ") + ov_get_last_err_msg());
}

/// The number that stands for an element type differs between releases, so it
/// is taken from `replaced`, the tensor that OpenVINO allocated.
template <typename T>
void *view(const Array<T> &array, void *replaced) {
  int elementType = 0;
  check(ov_tensor_get_element_type(replaced, &elementType));
  void *tensor = nullptr;
  OvShape shape{static_cast<int64_t>(array.shape.size()), array.shape.data()};
  check(ov_tensor_create_from_host_ptr(elementType, shape, array.begin(),
                                       &tensor));
  return tensor;
}

/// Its handles last as long as the process, which times one workload.
class OpenVino : public ModelEngine {
public:
  OpenVino(const Workload &workload, const Entry &entry)
      : ModelEngine(workload) {
    void *core = nullptr, *model = nullptr, *ownResult = nullptr;
    check(ov_core_create(&core));
    // Left alone, it computes in bf16 where the CPU can, and quantizes the
    // activations that meet compressed weights. Its threads are pinned with
    // everyone's; its own pinning adds system calls to each inference.
    check(ov_core_compile_model_from_file(
        core, entry.path.c_str(), "CPU", 12, &model,                       //
        "PERFORMANCE_HINT", "LATENCY",                                     //
        "INFERENCE_PRECISION_HINT", entry.form == "bf16" ? "bf16" : "f32", //
        "DYNAMIC_QUANTIZATION_GROUP_SIZE", "0",                            //
        "NUM_STREAMS", "1",                                                //
        "ENABLE_CPU_PINNING", "NO",                                        //
        "INFERENCE_NUM_THREADS", std::to_string(workload.threads()).c_str()));
    check(ov_compiled_model_create_infer_request(model, &request));

    for (const Array<int64_t> &indices : workload.indices)
      bindNextInput(indices);
    for (const Array<float> &argument : workload.arguments)
      bindNextInput(argument);
    check(ov_infer_request_get_output_tensor(request, &ownResult));
    check(ov_infer_request_set_output_tensor(request,
                                             view(workload.result, ownResult)));
  }

  void run() override { check(ov_infer_request_infer(request)); }

  std::string getVersion() override {
    OvVersion version{};
    check(ov_get_openvino_version(&version));
    std::string build = version.build;
    return build.substr(0, build.find('-'));
  }

private:
  template <typename T>
  void bindNextInput(const Array<T> &array) {
    void *own = nullptr;
    check(ov_infer_request_get_input_tensor_by_index(request, inputs, &own));
    check(ov_infer_request_set_input_tensor_by_index(request, inputs++,
                                                     view(array, own)));
  }

  void *request = nullptr;
  size_t inputs = 0;
};

} // namespace

std::unique_ptr<Engine> createOpenVino(const Workload &workload,
                                       const Entry &entry) {
  return std::make_unique<OpenVino>(workload, entry);
}

} // namespace tenon::bench
