// The place to start with `meshweld::io`: all of meshweld.hpp, and reading, writing, welding and comparing files.
#pragma once

#include "meshweld/compare.hpp"
#include "meshweld/diff.hpp"
#include "meshweld/document.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/io.hpp"
#include "meshweld/json.hpp"
#include "meshweld/meshweld.hpp"
#include "meshweld/preview.hpp"
#include "meshweld/triangulate.hpp"
#include "meshweld/weld_file.hpp"
