// The models in BLAS calls: a peer in f32, and the reference in f64.

#include "Engine.h"

#include <algorithm>
#include <cblas.h>
#include <stdexcept>
#include <type_traits>

namespace tenon::bench {
namespace {

/// The right side of a product: `inputs` by `outputs`, or stored transposed.
template <typename T>
struct Matrix {
  const T *data;
  int64_t inputs, outputs;
  bool transposed;
};

/// y = x * matrix + keep * y
template <typename T>
void multiply(int64_t rows, const T *x, Matrix<T> matrix, T keep, T *y) {
  auto [data, inputs, outputs, transposed] = matrix;
  int64_t height = transposed ? outputs : inputs;
  int64_t width = transposed ? inputs : outputs;
  CBLAS_TRANSPOSE order = transposed ? CblasTrans : CblasNoTrans;
  if constexpr (std::is_same_v<T, double>)
    cblas_dgemm(CblasRowMajor, CblasNoTrans, order, rows, outputs, inputs, 1, x,
                inputs, data, width, keep, y, outputs);
  else if (rows > 1)
    cblas_sgemm(CblasRowMajor, CblasNoTrans, order, rows, outputs, inputs, 1, x,
                inputs, data, width, keep, y, outputs);
  else
    cblas_sgemv(CblasRowMajor, transposed ? CblasNoTrans : CblasTrans, height,
                width, 1, data, width, x, 1, keep, y, 1);
}

template <typename T>
class Model {
public:
  using Arrays = std::vector<Array<T>>;

  /// With `transposeAhead`, each constant weight is stored inputs by outputs.
  Model(const std::string &kind, const Arrays &arguments, Arrays ownConstants,
        const Array<T> &result, bool transposeAhead)
      : kind(kind), arguments(arguments), constants(std::move(ownConstants)),
        transposeAhead(transposeAhead), x(arguments[0].begin()),
        y(result.begin()), rows(result.shape.rbegin()[1]),
        inputs(arguments[0].shape.back()), outputs(result.shape.back()),
        scratch({rows, kind == "lora" ? arguments[2].size() : outputs}) {
    for (Array<T> &constant : constants)
      if (transposeAhead && constant.shape.size() == 2)
        constant = transpose(constant);
  }

  void run() {
    if (kind == "lora")
      return runLora();
    if (kind == "scores")
      return runScores();
    if (kind == "linear")
      return multiply<T>(rows, x, getWeight(0), 0, y);
    if (kind == "matmul")
      return multiply<T>(rows, x, getArgument(1), 0, y);
    if (kind != "mlp")
      throw std::runtime_error("unknown model: " + kind);
    runLayer(0, x, y);
    runLayer(1, y, scratch.begin());
    runLayer(2, scratch.begin(), y);
  }

private:
  static Array<T> transpose(const Array<T> &matrix) {
    int64_t height = matrix.shape[0], width = matrix.shape[1];
    Array<T> transposed({width, height});
    for (int64_t row = 0; row < height; ++row)
      for (int64_t column = 0; column < width; ++column)
        transposed.begin()[column * height + row] =
            matrix.begin()[row * width + column];
    return transposed;
  }

  Matrix<T> getWeight(int index) const {
    const Array<T> &weight = constants[index];
    return {weight.begin(), weight.size() / outputs, outputs, !transposeAhead};
  }

  Matrix<T> getArgument(int index) const {
    const Array<T> &argument = arguments[index];
    return {argument.begin(), argument.shape[0], argument.shape[1], false};
  }

  void runLora() {
    multiply<T>(rows, x, getArgument(1), 0, scratch.begin());
    for (T *value = scratch.begin(), *end = scratch.end(); value != end;)
      for (T alpha : arguments[2])
        *value++ *= alpha;
    multiply<T>(rows, scratch.begin(), getArgument(3), 0, y);
    multiply<T>(rows, x, getWeight(0), 1, y);
  }

  void runLayer(int layer, const T *input, T *output) {
    multiply<T>(rows, input, getWeight(2 * layer), 0, output);
    const T *bias = constants[2 * layer + 1].begin();
    for (int64_t row = 0; row < rows; ++row, output += outputs)
      for (int64_t column = 0; column < outputs; ++column)
        output[column] = std::max<T>(output[column] + bias[column], 0);
  }

  void runScores() {
    const Array<T> &keys = arguments[1];
    for (int64_t head = 0; head < keys.shape[0]; ++head)
      multiply<T>(
          rows, x + head * rows * inputs,
          {keys.begin() + head * outputs * inputs, inputs, outputs, true}, 0,
          y + head * rows * outputs);
  }

  std::string kind;
  const Arrays &arguments;
  Arrays constants;
  bool transposeAhead;
  const T *x;
  T *y;
  int64_t rows, inputs, outputs;
  Array<T> scratch;
};

template <typename T>
std::vector<Array<T>> copyAs(const std::vector<Array<float>> &arrays) {
  std::vector<Array<T>> copies;
  for (const Array<float> &array : arrays)
    std::copy(array.begin(), array.end(),
              copies.emplace_back(array.shape).begin());
  return copies;
}

class OpenBlas : public ModelEngine {
public:
  OpenBlas(const Workload &workload, const Entry &entry)
      : ModelEngine(workload),
        model(workload.kind, workload.arguments,
              copyAs<float>(workload.constants), workload.result,
              entry.form == "transposed"),
        batched(entry.form == "batched") {}

  void run() override { batched ? runHeadsAsBatch() : model.run(); }

  std::string getVersion() override {
    std::string config = openblas_get_config();
    size_t start = config.find(' ') + 1;
    return config.substr(start, config.find(' ', start) - start) + ", " +
           openblas_get_corename() + " kernels";
  }

private:
  void runHeadsAsBatch() {
    const Array<float> &x = workload.arguments[0],
                       &keys = workload.arguments[1];
    int64_t heads = x.shape[0], rows = x.shape[1], inputs = x.shape[2];
    int64_t outputs = keys.shape[1];
    cblas_sgemm_batch_strided(CblasRowMajor, CblasNoTrans, CblasTrans, rows,
                              outputs, inputs, 1, x.begin(), inputs,
                              rows * inputs, keys.begin(), inputs,
                              outputs * inputs, 0, workload.result.begin(),
                              outputs, rows * outputs, heads);
  }

  Model<float> model;
  bool batched;
};

} // namespace

std::unique_ptr<Engine> createOpenBlas(const Workload &workload,
                                       const Entry &entry) {
  return std::make_unique<OpenBlas>(workload, entry);
}

Array<double> computeReference(const Workload &workload) {
  Array<double> result(workload.result.shape);
  std::vector<Array<double>> arguments = copyAs<double>(workload.arguments);
  Model<double>(workload.kind, arguments, copyAs<double>(workload.constants),
                result, /*transposeAhead=*/false)
      .run();
  return result;
}

} // namespace tenon::bench
