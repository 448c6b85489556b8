#include "../c/call.hpp"
#include "communicator.hpp"
#include "meshweld/meshweld_mpi.h"

namespace meshweld::c {
namespace {

meshweld_options read_host_options(const meshweld_options* from) {
  const meshweld_options options = read_options(from);
  if (options.memory != MESHWELD_MEMORY_HOST) fail(ErrorCode::unsupported, "a call across ranks takes host memory");
  return options;
}

meshweld_status weld_across(MPI_Comm handle, const meshweld_view* positions, uint64_t* ids, uint8_t* owned,
                            uint64_t room, uint64_t* count, const meshweld_options* from) {
  return guarded([&] {
    const mpi::Communicator communicator(handle);
    meshweld_options options{};
    Vertices vertices;
    WeldOptions how;
    detail::together(communicator.transport(), [&] {
      options = read_host_options(from);
      vertices = vertices_of(positions, options);
      how = weld_options_of(options);
      given(count, "count");
      if (room < vertices.positions.count)
        fail(ErrorCode::invalid_argument, "ids and owned need an entry for each point");
      if (vertices.positions.count != 0) given(ids, "ids");
    });
    const GlobalWeld weld = detail::weld_across(communicator.transport(), vertices, how);
    std::ranges::transform(weld.ids, ids, [base = options.one_based != 0 ? 1U : 0U](uint64_t id) { return base + id; });
    if (owned != nullptr) std::ranges::copy(weld.owned, owned);
    *count = weld.count;
  });
}

}  // namespace
}  // namespace meshweld::c

meshweld_status meshweld_mpi_weld(MPI_Comm communicator, const meshweld_view* positions, uint64_t* ids, uint8_t* owned,
                                  uint64_t* count, const meshweld_options* options) {
  return meshweld::c::weld_across(communicator, positions, ids, owned, UINT64_MAX, count, options);
}

meshweld_status meshweld_mpi_bounds(MPI_Comm communicator, const meshweld_view* positions, meshweld_box* box,
                                    const meshweld_options* options) {
  using namespace meshweld;
  return c::guarded([&] {
    const mpi::Communicator own(communicator);
    meshweld_options known{};
    View view;
    Execution execution;
    detail::together(own.transport(), [&] {
      known = c::read_host_options(options);
      view = c::view_from(positions, "positions");
      execution = c::execution_of(known);
      c::given(box, "box");
    });
    *box = c::box_of(detail::bounds_across(own.transport(), view, execution), known.one_based != 0);
  });
}

meshweld_status meshweld_mpi_weld_f(MPI_Fint communicator, const meshweld_view* positions, uint64_t* ids,
                                    uint8_t* owned, uint64_t room, uint64_t* count, const meshweld_options* options) {
  return meshweld::c::weld_across(meshweld::mpi::from_fortran(communicator), positions, ids, owned, room, count,
                                  options);
}

meshweld_status meshweld_mpi_bounds_f(MPI_Fint communicator, const meshweld_view* positions, meshweld_box* box,
                                      const meshweld_options* options) {
  return meshweld_mpi_bounds(meshweld::mpi::from_fortran(communicator), positions, box, options);
}
