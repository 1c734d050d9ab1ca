# shellcheck shell=bash disable=SC2154
# `./run bench [OPTION...]`: installs the peers and runs the benchmarks; `--help` lists the options.

bench() { PYTHONPATH=$root python3 -P -m benchmarks "$@"; }

need_debian_packages python3 python3-numpy time
if [[ " $* " =~ \ (-h|--help|--publish)[\ =] ]]; then
  bench "$@"
  exit
fi

set_up_build
# OpenBLAS comes from conda-forge too, as Debian's is years older.
need_conda_packages bench-env 'onnxruntime-cpp=*=*cpu' openblas \
  libopenvino libopenvino-intel-cpu-plugin libopenvino-onnx-frontend
[[ " $*" == *" --prefix"* ]] || "$root/run" install "$root/dist/bench/prefix"
bench "$@"
