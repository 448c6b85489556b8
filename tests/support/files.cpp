// The only test source that holds a path, so that the others compile alike in every checkout.
#include "support/files.hpp"

namespace meshweld::test {

fs::path sample(const std::string& name) { return fs::path(MESHWELD_DATA) / name; }

}  // namespace meshweld::test
