// `tenon._native`: the C API of Runtime.h, for Python. _native.pyi declares it.

#include "tenon/python/native/Arguments.h"
#include "tenon/transform_ops/Version.h"

#include <cstring>

using namespace tenon::python;

namespace {

/// Owns a result. A NumPy array that is made of it keeps it alive.
struct Result {
  PyObject base;
  TenonArray array;
  NumPyArray description;
};

} // namespace

static PyObject *errorType, *resultType;
static constexpr char modelName[] = "tenon.model";
static constexpr char functionName[] = "tenon.function";

static PyObject *decode(const char *text) {
  return PyUnicode_DecodeUTF8(text, std::strlen(text), "surrogateescape");
}

static PyObject *raiseLastError() {
  if (PyObject *message = decode(tenonGetLastError())) {
    PyErr_SetObject(errorType, message);
    Py_DECREF(message);
  }
  return nullptr;
}

template <typename Work>
static auto withoutGil(Work work) {
  PyThreadState *thread = PyEval_SaveThread();
  auto result = work();
  PyEval_RestoreThread(thread);
  return result;
}

/// `makeItem` returns a new reference, or raises.
template <typename MakeItem>
static PyObject *makeTuple(int64_t size, MakeItem makeItem) {
  PyObject *tuple = PyTuple_New(size);
  for (int64_t i = 0; tuple && i < size; ++i)
    if (PyObject *item = makeItem(i); !item || PyTuple_SetItem(tuple, i, item))
      Py_CLEAR(tuple);
  return tuple;
}

static PyObject *describeResult(PyObject *self, void *) {
  return PyCapsule_New(&reinterpret_cast<Result *>(self)->description, nullptr,
                       nullptr);
}

static void freeResult(PyObject *self) {
  auto *result = reinterpret_cast<Result *>(self);
  tenonFreeResult(&result->array);
  Py_XDECREF(result->description.dtype);
  PyObject_Free(self);
  Py_DECREF(resultType);
}

/// Takes over `array`.
static PyObject *makeResult(TenonArray &array, const TenonPort &port,
                            PyObject *dtype) {
  if (!dtype)
    return nullptr;
  PyObject *self =
      PyType_GenericAlloc(reinterpret_cast<PyTypeObject *>(resultType), 0);
  if (!self)
    return nullptr;
  Py_INCREF(dtype);
  auto *result = reinterpret_cast<Result *>(self);
  int flags = NumPyArray::Aligned | NumPyArray::Native | NumPyArray::Writable |
              NumPyArray::Typed;
  result->description = {
      2,     int(array.rank), 'V',     int(port.elementBytes),
      flags, array.sizes,     nullptr, array.data,
      dtype};
  std::swap(result->array, array);
  return self;
}

static TenonModel *getModel(PyObject *capsule) {
  return static_cast<TenonModel *>(PyCapsule_GetPointer(capsule, modelName));
}

static PyObject *load(PyObject *, PyObject *given) {
  const char *path;
  if (!PyArg_Parse(given, "y", &path))
    return nullptr;
  TenonModel *model = withoutGil([&] { return tenonLoadModel(path); });
  if (!model)
    return raiseLastError();
  return PyCapsule_New(model, modelName, [](PyObject *capsule) {
    tenonUnloadModel(getModel(capsule));
  });
}

static PyObject *describePorts(const TenonPort *ports, int64_t count) {
  return makeTuple(count, [&](int64_t i) {
    PyObject *sizes = makeTuple(ports[i].rank, [&](int64_t dim) {
      return PyLong_FromLongLong(ports[i].sizes[dim]);
    });
    return Py_BuildValue("isN", int(ports[i].kind), ports[i].element, sizes);
  });
}

static PyObject *find(PyObject *, PyObject *given) {
  PyObject *capsule;
  const char *name;
  if (!PyArg_ParseTuple(given, "Oz", &capsule, &name) || !getModel(capsule))
    return nullptr;
  const TenonFunction *function = tenonFindFunction(getModel(capsule), name);
  if (!function)
    return raiseLastError();
  return Py_BuildValue(
      "NNNN",
      PyCapsule_New(const_cast<TenonFunction *>(function), functionName,
                    nullptr),
      decode(function->name),
      describePorts(function->arguments, function->numArguments),
      describePorts(function->results, function->numResults));
}

static PyObject *call(PyObject *, PyObject *given) {
  PyObject *capsule, *pairs, *dtypes;
  int threads;
  if (!PyArg_ParseTuple(given, "OO!O!i", &capsule, &PyList_Type, &pairs,
                        &PyTuple_Type, &dtypes, &threads))
    return nullptr;
  auto *function =
      static_cast<TenonFunction *>(PyCapsule_GetPointer(capsule, functionName));
  if (!function)
    return nullptr;
  Arguments arguments;
  for (Py_ssize_t i = 0; i < PyList_Size(pairs); ++i)
    if (!arguments.add(PyList_GetItem(pairs, i), errorType))
      return nullptr;

  std::vector<TenonArray> results(function->numResults);
  if (!withoutGil([&] {
        return tenonCall(function, arguments.arrays.data(),
                         arguments.arrays.size(), results.data(), threads);
      }))
    return raiseLastError();
  PyObject *owners = makeTuple(results.size(), [&](int64_t i) {
    return makeResult(results[i], function->results[i],
                      PyTuple_GetItem(dtypes, i));
  });
  for (TenonArray &left : results)
    tenonFreeResult(&left);
  return owners;
}

static PyObject *writeProfile(PyObject *, PyObject *given) {
  PyObject *capsule;
  const char *path = nullptr;
  if (!PyArg_ParseTuple(given, "O|y", &capsule, &path) || !getModel(capsule))
    return nullptr;
  const TenonModel *model = getModel(capsule);
  if (!withoutGil([&] { return tenonWriteProfile(model, path); }))
    return raiseLastError();
  return Py_BuildValue("");
}

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__native() {
  static PyGetSetDef properties[] = {{"__array_struct__", describeResult}, {}};
  static PyType_Slot slots[] = {
      {Py_tp_dealloc, reinterpret_cast<void *>(freeResult)},
      {Py_tp_getset, properties},
      {}};
  static PyType_Spec result = {"tenon._native.Result", sizeof(Result), 0,
                               Py_TPFLAGS_DEFAULT, slots};
  static PyMethodDef functions[] = {
      {"load", load, METH_O},
      {"find", find, METH_VARARGS},
      {"call", call, METH_VARARGS},
      {"write_profile", writeProfile, METH_VARARGS},
      {}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tenon._native",
                                   nullptr, -1, functions};

  resultType = PyType_FromSpec(&result);
  errorType = PyErr_NewExceptionWithDoc(
      "tenon.Error",
      "A model could not be compiled or called. The message is the diagnostic.",
      nullptr, nullptr);
  PyObject *module =
      resultType && errorType ? PyModule_Create(&definition) : nullptr;
  if (module &&
      (PyObject_SetAttrString(module, "Error", errorType) ||
       PyModule_AddStringConstant(module, "__version__", TENON_VERSION)))
    Py_CLEAR(module);
  return module;
}
