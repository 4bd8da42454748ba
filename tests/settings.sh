# What makes the tests quick to build and run. `run.sh` and `.ci/run` share it.

# Cargo's arguments for the packages under test. Built on its own, Python's native module would
# compile every dependency again, with other features. Only Linux can link it without maturin.
packages=(--package wgpix --all-features)
if [[ $OSTYPE == linux* ]]; then
    packages+=(--package wgpix-python)
    export PYO3_BUILD_EXTENSION_MODULE=1
fi

# Mesa's software drivers spend most of a test in LLVM. This turns off LLVM's optimiser, but not
# Mesa's own, which is the one that rewrites floats. Set it to nothing to have both.
export GALLIVM_PERF=${GALLIVM_PERF-nopt}

# Line tables and incremental state make a clean build a third longer. Set these to
# `line-tables-only` and 1 for backtraces with lines, and for rebuilding after small edits.
export CARGO_PROFILE_DEV_DEBUG=${CARGO_PROFILE_DEV_DEBUG-false}
export CARGO_INCREMENTAL=${CARGO_INCREMENTAL-0}
