# The operators against NEMO's own results.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

operators() {
    data nemo-reference
    "$BUILD/tests/nemo_reference" "$data"
}
check "every operator, and the whole step" operators
