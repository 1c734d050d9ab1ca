import os
import shlex
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).absolute().parent
llvm = Path(lit_config.params["llvm"])
built = Path(lit_config.params["built"])

config.name = "Tenon"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = str(tests)
config.test_exec_root = lit_config.params["scratch"]
config.environment["PATH"] = os.pathsep.join([str(built / "tools"), str(llvm / "bin"), os.environ["PATH"]])
config.environment["TENON_LLVM_PREFIX"] = str(llvm)
# Tests run side by side, and would find each other's cores taken.
config.environment["OMP_PROC_BIND"] = "false"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
if lit_config.params.get("sanitized"):
    config.available_features.add("sanitized")
    config.environment["PATH"] = os.pathsep.join(
        [str(tests / "support/sanitized"), config.environment["PATH"]]
    )
    # LLVM's headers poison memory that the uninstrumented libMLIR then hands out. An exit code of
    # 1 would pass for a refusal.
    config.environment["ASAN_OPTIONS"] = "allow_user_poisoning=0:detect_container_overflow=0:abort_on_error=1"
    config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:abort_on_error=1"
if torch := os.environ.get("TENON_TORCH_PYTHON"):
    config.available_features.add("torch")
    config.substitutions.append(("%{torch-python}", shlex.quote(torch)))


def command(*words: object) -> str:
    return shlex.join(map(str, words))


def script(name: str) -> str:
    return command(sys.executable, tests / "support" / name)


stock_opt = command(
    "mlir-opt",
    f"--load-dialect-plugin={built}/libTenon.so",
    f"--transform-preload-library=transform-library-paths={tests.parent}/strategies",
)
config.substitutions += [
    ("%{root}", command(tests.parent)),
    ("%{built}", command(built)),
    ("%{llvm}", command(llvm)),
    ("%{python}", command(sys.executable)),
    ("%{with-package}", command("env", f"PYTHONPATH={built}/python") + " TENON_CACHE_DIR=%t/cache"),
    ("%{stock-opt}", stock_opt),
    ("%{case}", f"{script('case.py')} {stock_opt}"),
    ("%{contract}", script("contract.py")),
    ("%{execute}", script("execute.py")),
    ("%{write-weights}", script("write_weights.py")),
]
