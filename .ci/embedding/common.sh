# Sourced by the checks in this folder, which use Treewright as its users do: from outside the
# checkout. They share one folder of unoptimised builds.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
repo=$PWD
source .ci/common
export CARGO_TARGET_DIR=$target
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export TREE_SITTER_DIR=$scratch/config TREE_SITTER_LIBDIR=$scratch/cache

use_shared_target() {
  export CARGO_TARGET_DIR=$target/embedding
  export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false
}

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect WHAT EXPECTED COMMAND...: the command succeeds, and prints exactly that.
expect() {
  local actual
  actual=$("${@:3}") || fail "$1"
  diff <(echo "$2") <(echo "$actual") || fail "$1"
  echo "ok: $1"
}

# expect_part WHAT PART COMMAND...: the command succeeds, and its output has that in it.
expect_part() {
  local actual
  actual=$("${@:3}" 2>&1) && [[ $actual == *"$2"* ]] || fail "$1:"$'\n'"$actual"
  echo "ok: $1"
}

# expect_error WHAT PART COMMAND...: the command fails, and its output has that in it.
expect_error() {
  local actual
  ! actual=$("${@:3}" 2>&1) && [[ $actual == *"$2"* ]] || fail "$1:"$'\n'"$actual"
  echo "ok: $1"
}
